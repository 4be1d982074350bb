import asyncio
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from samples import BOARD, FOR_EVER, GAME, GOOD, LOOP, scripted_model, timeless

import roundpen

# Only a test that fails waits this long.
PATIENCE = 60
MARKER = """
import os

def mark():
    print("Printing goes through WASI.")
    os.marks = getattr(os, "marks", 0) + 1
    return os.marks
"""


def report_of(seed: int) -> dict[str, Any]:
    return timeless(roundpen.evaluate(GOOD, GAME, steps=20, seed=seed))


def fresh_marks(_: object) -> list[int]:
    """Memory that is reused must be wiped, or a count would go on."""
    return [roundpen.load(MARKER).call("mark") for _ in range(5)]


def search(folder: Path, model: str | None = None) -> bool:
    return roundpen.synthesize(GAME, model or scripted_model, folder, steps=20).held


def test_threads_share_a_harness_and_get_the_same_reports() -> None:
    harness = roundpen.load(MARKER)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(report_of, range(6))) == list(map(report_of, range(6)))
        assert sorted(pool.map(harness.call, ["mark"] * 200)) == list(range(1, 201))


def test_other_threads_run_during_a_call() -> None:
    harness, ticks = roundpen.load(LOOP, timeout=0.5, fuel="3600s"), 0
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(harness.propose_action, BOARD)
        while not call.done():
            ticks += 1
            time.sleep(0.001)
    assert isinstance(call.exception(), roundpen.Timeout) and ticks > 10


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_work_after_the_parent_has(method: str, tmp_path: Path) -> None:
    expected = [report_of(seed) for seed in range(3)]
    assert fresh_marks(None) == [1] * 5 and search(tmp_path / "parent")
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(report_of, range(3), timeout=PATIENCE)) == expected
        assert list(pool.map(fresh_marks, range(2), timeout=PATIENCE)) == [[1] * 5] * 2
        assert pool.submit(search, tmp_path / "child").result(PATIENCE)
        with pytest.raises(roundpen.CompileError):
            pool.submit(roundpen.load, "def f(:").result(PATIENCE)


def test_a_forked_child_has_its_own_copy_of_a_loaded_harness() -> None:
    harness, context = roundpen.load(MARKER), multiprocessing.get_context("fork")
    assert harness.call("mark") == 1
    child = context.Process(target=lambda: sys.exit(harness.call("mark") + harness.call("mark")))
    child.start()
    child.join(PATIENCE)
    assert (child.exitcode, harness.call("mark")) == (5, 2)


def test_a_forked_child_does_not_hang_on_its_parents_model_client(tmp_path: Path) -> None:
    (tmp_path / "reply").write_text(scripted_model(""))
    model = f"cmd:cat {tmp_path / 'reply'}"
    assert search(tmp_path / "parent", model)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        error = pool.submit(search, tmp_path / "child", model).exception(PATIENCE)
    assert isinstance(error, roundpen.HostError) and "forkserver" in str(error)


def test_cancelling_a_task_ends_its_work() -> None:
    ended = threading.Event()

    def loop() -> None:
        try:
            roundpen.evaluate(LOOP, GAME, **FOR_EVER)
        finally:
            ended.set()

    async def main() -> None:
        looping = asyncio.create_task(roundpen.run_async(loop))
        assert (await roundpen.run_async(roundpen.evaluate, GOOD, GAME, steps=20)).score == 1
        assert not ended.is_set()
        looping.cancel()

    asyncio.run(main())
    assert ended.is_set()


@pytest.mark.parametrize(
    "work",
    [
        "roundpen.load(LOOP, **FOR_EVER).propose_action('')",
        "roundpen.evaluate(LOOP, GAME, **FOR_EVER)",
        "roundpen.evaluate(GOOD, GAME, steps=10**9)",
        "list(roundpen.evaluate_many([LOOP] * 9, GAME, budget=None, workers=2, **FOR_EVER))",
        "roundpen.play(GAME, [GOOD, GOOD], matches=10**7)",
        "roundpen.synthesize(GAME, lambda _: time.sleep(3600), sys.argv[1])",
    ],
)
def test_ctrl_c_stops_the_work_and_leaves_the_package_usable(work: str, tmp_path: Path) -> None:
    script = f"""
import os, sys, time, roundpen, signal, threading
from samples import *
signal.signal(signal.SIGINT, signal.default_int_handler)
roundpen.evaluate(GOOD, GAME, steps=5)
threading.Timer(0.3, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
try:
    {work}
except KeyboardInterrupt:
    # Until the process has stopped computing.
    used = -1
    while time.process_time() - used > 0.005:
        used = time.process_time()
        time.sleep(0.1)
    print(roundpen.synthesize(GAME, scripted_model, sys.argv[1]).held)
"""
    command = [sys.executable, "-c", script, tmp_path]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, timeout=PATIENCE)
    assert output == b"True\n"
