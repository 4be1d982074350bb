"""Checks `roundpen.ray` on two nodes of one core each. Started by checks/ray."""

import contextlib
import json
import os
import re
import secrets
import signal
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import psutil
import ray
from ray.cluster_utils import Cluster
from running import named, run_check

import roundpen
import roundpen.ray

HARNESSES = Path("examples/harnesses").absolute()
TIC_TAC_TOE = HARNESSES / "tic_tac_toe.py"
WRONG = """
def propose_action(board): return "[0]"  # always the same
def is_legal_action(board, action): return True
"""
SWEEP: dict[str, Path | str] = {
    "textarena:TicTacToe-v0": TIC_TAC_TOE,
    "connect-four": HARNESSES / "connect_four.py",
    "othello": HARNESSES / "othello.py",
    "minesweeper": HARNESSES / "minesweeper.py",
    "tic-tac-toe": WRONG,
    "2048": "def propose_action(",
}
SWEPT: dict[str, Any] = {"envs": 4, "steps": 150, "seed": 7, "details": True}
GAMES = ["textarena:TicTacToe-v0", "connect-four", "textarena:TicTacToe-v0-train"]
SEARCH: dict[str, Any] = {"envs": 2, "steps": 30, "iterations": 12}


class Nodes:
    def __init__(self) -> None:
        self.size = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 200 << 20}
        head = {**self.size, "include_dashboard": False}
        self.cluster = Cluster(initialize_head=True, head_node_args=head)
        self.second = self.cluster.add_node(**self.size)
        ray.init(address=self.cluster.address)
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"] * 2

    def busy(self, node: Any) -> list[int]:
        """The node's workers that are in the middle of one of our tasks."""
        found = []
        for child in psutil.Process(node.all_processes["raylet"][0].process.pid).children():
            with contextlib.suppress(psutil.Error):
                if "".join(child.cmdline()).startswith(("ray::_play", "ray::_search")):
                    found.append(child.pid)
        return found

    def kill_second(self) -> None:
        self.cluster.remove_node(self.second, allow_graceful=False)

    def restore(self) -> None:
        if self.second not in self.cluster.worker_nodes:
            self.second = self.cluster.add_node(**self.size)


def wait_for(what: str, condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return found


@contextlib.contextmanager
def meanwhile(action: Callable[[], object]) -> Iterator[None]:
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(action)
        yield
        done.result()


@contextlib.contextmanager
def raises(kind: type[BaseException], words: str) -> Iterator[None]:
    try:
        yield
    except kind as error:
        assert type(error) is kind and words in str(error), repr(error)
    else:
        raise AssertionError(f"no {kind.__name__} about {words}")


def same(found: Any, expected: Any, but: tuple[str, ...] = ()) -> None:
    def timeless(it: dict[str, Any]) -> dict[str, Any]:
        return {key: it[key] for key in it if not key.endswith("seconds") and key not in but}

    found, expected = (json.loads(json.dumps(it), object_hook=timeless) for it in (found, expected))
    assert found == expected, f"\n{found}\n{expected}"


@cache
def swept_here() -> dict[str, roundpen.Report]:
    reports = {game: roundpen.evaluate(code, game, **SWEPT) for game, code in SWEEP.items()}
    assert reports["othello"].checker.probes and reports["tic-tac-toe"].failures
    return reports


def scripted_model(prompt: str) -> str:
    """Scripted, so it proves plumbing alone: a wrong harness, and then a right one to repair it."""
    right = HARNESSES / "connect_four.py" if "connect four" in prompt.lower() else TIC_TAC_TOE
    return f"```python\n{right.read_text() if 'always the same' in prompt else WRONG}```"


def calls(*stores: Path) -> dict[str, tuple[str, str]]:
    found = {}
    for store in stores:
        with contextlib.closing(sqlite3.connect(store)) as database:
            for key, request, reply in database.execute("SELECT key, request, reply FROM calls"):
                found[key] = request, reply
    return found


@cache
def searched_here() -> tuple[list[roundpen.Synthesis], dict[str, tuple[str, str]]]:
    with tempfile.TemporaryDirectory() as out:
        results = roundpen.synthesize(GAMES, scripted_model, out, **SEARCH)
        assert all(it.held for it in results) and results[2].usage.calls == 0, results
        return results, calls(Path(out, "run.sqlite"))


def assert_searched_as_here(results: list[roundpen.Synthesis], out: Path) -> None:
    # Each run draws the seeds of its last test from a key of its own.
    same(results, searched_here()[0], but=("harness", "test"))
    assert calls(*out.glob("stores/*/run.sqlite")) == searched_here()[1]
    assert all(Path(it.harness).read_text() == it.code for it in results)


def a_sweep_uses_both_nodes_and_equals_one_machines(nodes: Nodes, _: Path) -> None:
    expected, both = swept_here(), (nodes.cluster.head_node, nodes.second)
    with meanwhile(lambda: wait_for("both nodes", lambda: all(map(nodes.busy, both)))):
        same(roundpen.ray.sweep(SWEEP, **SWEPT), expected)


def an_evaluation_over_seeds_equals_one_machines(_nodes: Nodes, _: Path) -> None:
    plans: list[dict[str, Any]] = [
        {"mode": "policy", "episodes": 23, "envs": 5, "opponent": TIC_TAC_TOE},
        {"mode": "filter", "steps": 40, "envs": 3, "probes": 100},
        {"steps": 200, "envs": 3, "budget": "5ms"},
        {"steps": 40, "envs": 3, "replay": 4},
        {"episodes": 2},
        {"steps": 20, "envs": 2, "opponent": lambda board: f"[{re.findall(r'[0-8]', board)[-1]}]"},
    ]
    for plan in plans:
        expected = roundpen.evaluate(TIC_TAC_TOE, "tic-tac-toe", **plan)
        same(roundpen.ray.evaluate(TIC_TAC_TOE, "tic-tac-toe", **plan), expected)
    fixed = Path("tests/data/false-scores/first_free_cell.py").absolute()
    plan = {"mode": "policy", "episodes": 12, "opponent": fixed}
    expected = roundpen.evaluate(fixed, "tic-tac-toe", **plan)
    assert expected.varied_openings
    same(roundpen.ray.evaluate(fixed, "tic-tac-toe", **plan), expected)


def a_node_with_no_interpreter_and_no_index_uses_the_callers(nodes: Nodes, folder: Path) -> None:
    game, bare = "textarena:TicTacToe-v0", {"ROUNDPEN_CACHE": str(folder)}
    by_set_order = TIC_TAC_TOE.read_text() + "\ndef policy(b): return set(legal_actions(b)).pop()"
    plan: dict[str, Any] = {"mode": "policy", **SWEPT}
    ray.shutdown()
    ray.init(address=nodes.cluster.address, runtime_env={"env_vars": bare})
    try:
        expected = roundpen.evaluate(by_set_order, game, **plan)
        same(roundpen.ray.evaluate(by_set_order, game, **plan), expected)
        assert len(list(folder.glob("*-interpreter/*"))) == 2
        with_numpy = TIC_TAC_TOE.with_stem("tic_tac_toe_numpy")
        expected = roundpen.evaluate(with_numpy, game, **SWEPT)
        same(roundpen.ray.evaluate(with_numpy, game, **SWEPT), expected)
        assert list(folder.glob("numpy-harness-interpreter/*"))
        assert not (folder / "packages").exists()
    finally:
        ray.shutdown()
        ray.init(address=nodes.cluster.address)


def a_sweep_is_the_same_when_a_worker_and_a_node_are_killed(nodes: Nodes, folder: Path) -> None:
    head, doomed = nodes.cluster.head_node.node_id, nodes.second.node_id
    armed = False

    class Trap:
        """A native game of one move, in the middle of the sweep. Each node dies in it once."""

        num_players = 1

        def reset(self, num_players: int, seed: int | None) -> None:
            self.seed = seed or 0

        def get_observation(self) -> tuple[int, str]:
            return 0, "Say anything."

        def step(self, action: str) -> tuple[bool, dict[str, str]]:
            if armed and not (mark := folder / ray.get_runtime_context().get_node_id()).exists():
                mark.touch()
                wait_for("both nodes", lambda: len(list(folder.iterdir())) == 2)
                if mark.name == doomed:
                    time.sleep(600)
                os.kill(os.getpid(), signal.SIGKILL)
            return True, {}

        def close(self) -> dict[int, float]:
            return {0: self.seed % 7 / 7}

    def kill_node() -> None:
        wait_for("both nodes", lambda: (folder / head).exists() and (folder / doomed).exists())
        nodes.kill_second()

    expected = list(swept_here().values())
    expected.insert(3, roundpen.evaluate(WRONG, Trap, **SWEPT))
    games: list[tuple[Any, Path | str]] = list(SWEEP.items())
    games.insert(3, (Trap, WRONG))
    armed = True
    with meanwhile(kill_node):
        same(list(roundpen.ray.sweep(dict(games), **SWEPT).values()), expected)


def a_search_equals_one_machines_and_a_second_call_pays_nothing(_: Nodes, out: Path) -> None:
    def no_model(_: str) -> str:
        raise AssertionError("a call was paid for again")

    for model in (scripted_model, no_model):
        assert_searched_as_here(roundpen.ray.synthesize(GAMES, model, out, **SEARCH), out)
    played = roundpen.play(GAMES[2], [out, out], matches=2)
    assert played.matches == 2 and not played.incidents, played


def a_search_goes_on_from_its_store_when_a_worker_and_a_node_are_killed(
    nodes: Nodes, folder: Path
) -> None:
    doomed, out = nodes.second.node_id, folder / "out"

    def model(prompt: str) -> str:
        """Halfway through each family, the first to get there hangs until it is killed."""
        family = "connect-four" if "connect four" in prompt.lower() else "TicTacToe"
        if "always the same" not in prompt:
            assert not (folder / family).exists() or prompt not in (folder / family).read_text()
            (folder / f"{family}.first").write_text(prompt)
        elif not (folder / family).exists():
            wait_for("the store to come back", (folder / f"{family}.back").exists)
            (folder / f"{family}.first").rename(folder / family)
            if ray.get_runtime_context().get_node_id() != doomed:
                os.kill(os.getpid(), signal.SIGKILL)
            (folder / "hanging").touch()
            time.sleep(600)
        return scripted_model(prompt)

    def progress(step: roundpen.Progress) -> None:
        for store in out.glob("stores/*/run.sqlite"):
            if calls(store):
                (folder / f"{store.parent.name}.back").touch()

    def kill_node() -> None:
        wait_for("the model to hang", (folder / "hanging").exists)
        nodes.kill_second()

    with meanwhile(kill_node):
        results = roundpen.ray.synthesize(GAMES, model, out, progress=progress, **SEARCH)
    assert (folder / "connect-four").exists() and (folder / "TicTacToe").exists()
    assert_searched_as_here(results, out)


def a_budget_holds_for_the_whole_search_which_then_resumes(_: Nodes, out: Path) -> None:
    results = roundpen.ray.synthesize(GAMES, scripted_model, out, max_calls=3, **SEARCH)
    assert 0 < len(calls(*out.glob("stores/*/run.sqlite"))) <= 3
    assert results[1].stop == "budget", results
    results = roundpen.ray.synthesize(GAMES, scripted_model, out, **SEARCH)
    assert all(it.held for it in results), results


def ctrl_c_frees_the_cluster_and_the_search_resumes(_: Nodes, folder: Path) -> None:
    def model(prompt: str) -> str:
        if "always the same" in prompt:
            (folder / f"hanging-{os.getpid()}").touch()
            time.sleep(600)
        return scripted_model(prompt)

    def interrupt() -> None:
        wait_for("both models to hang", lambda: len(list(folder.glob("hanging-*"))) == 2)
        os.kill(os.getpid(), signal.SIGINT)

    out = folder / "out"
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with meanwhile(interrupt), raises(KeyboardInterrupt, ""):
        roundpen.ray.synthesize(GAMES, model, out, **SEARCH)
    wait_for("the cluster to be idle", lambda: ray.available_resources().get("CPU") == 2)
    assert_searched_as_here(roundpen.ray.synthesize(GAMES, scripted_model, out, **SEARCH), out)


def errors_reach_the_caller_as_themselves(_: Nodes, folder: Path) -> None:
    with raises(ValueError, "at least 1"):
        roundpen.ray.evaluate(WRONG, "othello", envs=0)
    with raises(roundpen.HostError, "no-such-game"):
        roundpen.ray.evaluate(WRONG, "no-such-game")
    with raises(ZeroDivisionError, "zero"):
        roundpen.ray.synthesize(GAMES, lambda _: str(1 / 0), folder / "out", **SEARCH)
    with raises(roundpen.HostError, "--seed was 0"):
        roundpen.ray.synthesize(GAMES, scripted_model, folder / "out", seed=1, **SEARCH)
    with raises(roundpen.HostError, "neither empty"):
        roundpen.ray.synthesize(GAMES, scripted_model, folder)
    wait_for("the cluster to be idle", lambda: ray.available_resources().get("CPU") == 2)


CHECKS: list[Callable[[Nodes, Path], None]] = [
    a_sweep_uses_both_nodes_and_equals_one_machines,
    an_evaluation_over_seeds_equals_one_machines,
    a_node_with_no_interpreter_and_no_index_uses_the_callers,
    a_sweep_is_the_same_when_a_worker_and_a_node_are_killed,
    a_search_equals_one_machines_and_a_second_call_pays_nothing,
    a_search_goes_on_from_its_store_when_a_worker_and_a_node_are_killed,
    a_budget_holds_for_the_whole_search_which_then_resumes,
    ctrl_c_frees_the_cluster_and_the_search_resumes,
    errors_reach_the_caller_as_themselves,
]

chosen = named(CHECKS, sys.argv[1:])
with tempfile.TemporaryDirectory() as logs:
    # Else Ray would note this cluster as the user's own, and save a token in their home.
    os.environ.update(RAY_TMPDIR=logs, RAY_AUTH_TOKEN=secrets.token_hex())
    cluster = Nodes()
    try:
        for check in chosen:
            cluster.restore()
            run_check(check, cluster)
    finally:
        ray.shutdown()
        cluster.cluster.shutdown()
