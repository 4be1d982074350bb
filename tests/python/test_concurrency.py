import asyncio
import json
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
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


def search(folder: Path, model: str | None = None, **options: Any) -> bool:
    return roundpen.synthesize(GAME, model or scripted_model, folder, steps=20, **options).held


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


def test_a_forked_child_survives_a_guests_trap() -> None:
    """On macOS this needs signals: wasmtime's default, Mach ports, does not outlast a fork."""
    harness = roundpen.load("import os\ndef crash(): os.abort()")

    def crash() -> None:
        with pytest.raises(roundpen.Fault):
            harness.call("crash")

    crash()
    child = multiprocessing.get_context("fork").Process(target=crash)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0


@pytest.fixture
def scripted_server() -> Iterator[str]:
    """Answers as an OpenAI-compatible server does, and keeps its connections open."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            choice = {"message": {"content": scripted_model("")}, "finish_reason": "stop"}
            body = json.dumps({"choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_a_forked_child_uses_the_models_that_its_parent_has_used(
    scripted_server: str, tmp_path: Path
) -> None:
    (tmp_path / "reply").write_text(scripted_model(""))
    models = {
        "program": partial(search, model=f"cmd:cat {tmp_path / 'reply'}"),
        "provider": partial(search, model="openai:scripted", base_url=scripted_server),
    }
    for name, with_model in models.items():
        assert with_model(tmp_path / name / "parent")
        with multiprocessing.get_context("fork").Pool(2) as pool:
            folders = [tmp_path / name / child for child in "ab"]
            assert pool.map_async(with_model, folders).get(PATIENCE) == [True, True]
        assert with_model(tmp_path / name / "parent again")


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
