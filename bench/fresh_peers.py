"""Other ways to get a first action from Python source in a new sandbox, each at its best."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import eryx
import pydantic_monty

SECONDS_EACH = 1


def median_seconds(source: str, board: str) -> dict[str, float]:
    program = _program(source, board)
    python = [sys.executable, "-I", "-S", "-c", program]
    bubblewrap = [str(Path(sys.executable).with_name("bwrap")), "--unshare-all"]
    bubblewrap += ["--ro-bind", "/", "/", *python]
    # Like Roundpen's interpreter, this snapshot has the modules imported but not the harness.
    factory = eryx.SandboxFactory(imports=["random", "re"])
    peers: dict[str, Callable[[], str]] = {
        "subprocess": lambda: subprocess.check_output(python, text=True),
        "bubblewrap": lambda: subprocess.check_output(bubblewrap, text=True),
        "eryx": lambda: eryx.Sandbox().execute(program).stdout_text,
        "eryx with a snapshot": lambda: factory.create_sandbox().execute(program).stdout_text,
    }
    with pydantic_monty.Monty() as pool:
        peers["Monty"] = partial(_in_monty, pool, f"{source}\npropose_action({board!r})")
        return {name: _median(run) for name, run in peers.items()}


def subprocess_with_numpy(source: str, board: str) -> float:
    """With `site`, which finds numpy, and with one thread for BLAS, which starts it sooner."""
    command = [sys.executable, "-I", "-c", _program(source, board)]
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return _median(lambda: subprocess.check_output(command, text=True, env=variables))


def monty_with_a_known_source(source: str, board: str) -> float:
    """The quicker of loading a dumped session and running the source again."""
    call = f"propose_action({board!r})"
    with pydantic_monty.Monty() as pool:
        with pool.checkout() as session:
            session.feed_run(source)
            dump = session.dump()
        ways = partial(_in_monty, pool, call, dump), partial(_in_monty, pool, f"{source}\n{call}")
        return min(map(_median, ways))


def _program(source: str, board: str) -> str:
    return f"{source}\nprint(propose_action({board!r}))"


def _in_monty(pool: pydantic_monty.Monty, program: str, dump: bytes | None = None) -> str:
    with pool.checkout() as session:
        if dump:
            session.load_session(dump)
        return str(session.feed_run(program))


def _median(first_action: Callable[[], str]) -> float:
    times = [_time(first_action)]
    while sum(times) < SECONDS_EACH:
        times.append(_time(first_action))
    return statistics.median(times)


def _time(first_action: Callable[[], str]) -> float:
    started = time.perf_counter()
    action = first_action()
    seconds = time.perf_counter() - started
    if not action.startswith("["):
        raise SystemExit(f"a peer answered {action!r}")
    return seconds
