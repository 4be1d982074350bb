"""Other ways to get a first action from Python source in a new sandbox, each at its best."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import eryx

REPEATS = 40


def median_seconds(source: str, board: str) -> dict[str, float]:
    program = f"{source}\nprint(propose_action({board!r}))"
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
    return {
        name: statistics.median(_time(run) for _ in range(REPEATS)) for name, run in peers.items()
    }


def _time(first_action: Callable[[], str]) -> float:
    started = time.perf_counter()
    action = first_action()
    seconds = time.perf_counter() - started
    if not action.startswith("["):
        raise SystemExit(f"a peer answered {action!r}")
    return seconds
