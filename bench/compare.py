"""Times Roundpen beside its peers, and prints the ratios. Started by bench/run."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fresh_peers
import rust_source
import search

EXAMPLES = Path("examples/harnesses")
MODEL_WRITTEN = Path("tests/data/harnesses")
CORES = len(os.sched_getaffinity(0))
# Each built-in game's TextArena counterpart, and its players.
COUNTERPARTS = {
    "tic-tac-toe": ("TicTacToe", 2),
    "connect-four": ("ConnectFour", 2),
    "othello": ("Othello", 2),
    "chess": ("Chess", 2),
    "liars-dice": ("LiarsDice", 2),
    "2048": ("2048", 1),
    "minesweeper": ("Minesweeper", 1),
    "sudoku": ("Sudoku", 1),
}
EMPTY_BOARD = "Current Board:\n\n 0 | 1 | 2 \n---+---+---\n 3 | 4 | 5 \n---+---+---\n 6 | 7 | 8 \n"

type Measure = Callable[[], float]


@dataclass
class Row:
    work: str
    ours: str
    theirs: str
    ratio: float


@dataclass
class Bench:
    build: Path
    repeats: int

    def roundpen(self, harness: Path, game: str, probes: bool = False) -> list[str]:
        command = [str(self.build / "roundpen"), "eval", str(harness), "--game", game, "--json"]
        return command if probes else [*command, "--probes=0"]

    def side_by_side(self, ours: Measure, theirs: Measure) -> tuple[float, float]:
        """Medians of runs that take turns, so that a drifting machine treats both alike."""
        pairs = [(ours(), theirs()) for _ in range(self.repeats)]
        return statistics.median(p[0] for p in pairs), statistics.median(p[1] for p in pairs)

    def rates(self, work: str, ours: list[str], theirs: list[str]) -> Row:
        our_rate, their_rate = self.side_by_side(partial(rate, ours), partial(rate, theirs))
        return Row(work, f"{our_rate:,.0f}/s", f"{their_rate:,.0f}/s", our_rate / their_rate)

    def built_in(self, language: str, suffix: str) -> Iterator[Row]:
        for game, (counterpart, players) in COUNTERPARTS.items():
            harness = EXAMPLES / game.replace("-", "_")
            yield self.rates(
                f"{language} on built-in {game}",
                self.roundpen(harness.with_suffix(suffix), game) + size(1000),
                native(harness.with_suffix(".py"), f"{counterpart}-v0-train", players) + size(1000),
            )

    def rust(self) -> Iterator[Row]:
        return with_mean("Rust on built-in games", self.built_in("Rust", ".rs"))

    def python(self) -> Iterator[Row]:
        return with_mean("Python on built-in games", self.built_in("Python", ".py"))

    def textarena(self) -> Iterator[Row]:
        with (MODEL_WRITTEN / "expected.tsv").open() as table:
            samples = list(csv.DictReader(table, delimiter="\t"))
        rows = (self.sample(it) for it in samples if it["expected"] in ("clean", "exact"))
        return with_mean("Python on TextArena", rows)

    def sample(self, sample: dict[str, str]) -> Row:
        harness, game = MODEL_WRITTEN / sample["file"], sample["game"]
        steps = size(300 if harness.stem in ("2048", "sokoban") else 1000)
        return self.rates(
            f"Python on TextArena {game.partition('-')[0]}",
            self.roundpen(harness, f"textarena:{game}") + steps,
            native(harness, game, int(sample["players"])) + steps,
        )

    def probes(self) -> Iterator[Row]:
        for harness, game in (
            (EXAMPLES / "tic_tac_toe.rs", "tic-tac-toe"),
            (EXAMPLES / "chess.rs", "chess"),
            (EXAMPLES / "tic_tac_toe.py", "textarena:TicTacToe-v0"),
            (EXAMPLES / "othello.py", "textarena:Othello-v0-train"),
            (EXAMPLES / "chess.py", "textarena:Chess-v0-train"),
        ):
            commands = (self.roundpen(harness, game, probes) for probes in (True, False))
            with_probes, without = self.side_by_side(*(partial(duration, c) for c in commands))
            yield times(
                f"Default probes against none, {harness.name} on {game}", with_probes, without
            )

    def loops(self) -> Iterator[Row]:
        with tempfile.TemporaryDirectory() as folder:
            harness = Path(folder, "loops.py")
            harness.write_text("def policy(board):\n    while True:\n        pass\n")
            command = [*self.roundpen(harness, "tic-tac-toe", probes=True), "--mode=policy"]
            default, one = (partial(duration, it, 1) for it in (command, [*command, "--envs=1"]))
            both = self.side_by_side(default, one)
        yield times("A harness that loops at once, a default eval against one rollout", *both)

    def threads(self) -> Iterator[Row]:
        for work, harness, game, steps in (
            ("Python on TextArena Othello", "othello.py", "textarena:Othello-v0-train", 1000),
            ("Rust on built-in othello", "othello.rs", "othello", 30_000),
            ("Rust on built-in tic-tac-toe", "tic_tac_toe.rs", "tic-tac-toe", 100_000),
        ):
            command = self.roundpen(EXAMPLES / harness, game)
            two, one = (command + size(steps, threads=count) for count in (2, 1))
            yield self.rates(f"Two threads against one, {work}", two, one)

    def first_action(self, harness: Path) -> list[float]:
        """The seconds for a known source, and for a new one."""
        command = [str(self.build / "examples/first_action"), str(harness), EMPTY_BOARD, "500"]
        return [float(seconds) for seconds in subprocess.check_output(command).split()]

    def fresh(self) -> Iterator[Row]:
        harness = EXAMPLES / "tic_tac_toe.py"
        again, first = self.first_action(harness)
        source = harness.read_text()
        for peer, theirs in fresh_peers.median_seconds(source, EMPTY_BOARD).items():
            yield times(f"New source to first action, against {peer}", first, theirs)
        theirs = fresh_peers.monty_with_a_known_source(source, EMPTY_BOARD)
        yield times("Known source to first action, against Monty", again, theirs)
        harness = EXAMPLES / "tic_tac_toe_numpy.py"
        _, first = self.first_action(harness)
        theirs = fresh_peers.subprocess_with_numpy(harness.read_text(), EMPTY_BOARD)
        yield times("New numpy source to first action, against subprocess", first, theirs)

    def start(self) -> Iterator[Row]:
        harness, one_step = EXAMPLES / "othello.py", size(1, envs=1, threads=1)
        ours = partial(duration, self.roundpen(harness, "textarena:Othello-v0-train") + one_step)
        theirs = partial(duration, native(harness, "Othello-v0-train", 2) + one_step)
        yield times(
            "Whole process, one step, Python on TextArena", *self.side_by_side(ours, theirs)
        )

    def source(self) -> Iterator[Row]:
        race = rust_source.Race.set_up(self.build)
        for name, (harness, game) in rust_source.SOURCES.items():
            both = self.side_by_side(partial(race.ours, harness, game), partial(race.bare, harness))
            yield times(f"{name} new Rust source to first action, against bare rustc", *both)

    def search(self) -> Iterator[Row]:
        timed = partial(search.timed, self.build / "roundpen")
        four, one = (timed(32, parallel, latency=0.5).whole for parallel in (4, 1))
        work = "32 iterations, four in flight against one"
        yield Row(work, f"{four:.1f} s", f"{one:.1f} s", one / four)
        for nodes in (256, 2560):
            timing = timed(nodes, 1, latency=0)
            work = f"The search's own time for a node against its evaluation, {nodes:,} nodes"
            yield times(work, timing.overhead / nodes, timing.evaluating / nodes)


def native(harness: Path, game: str, players: int) -> list[str]:
    return [sys.executable, "bench/native.py", str(harness), "--game", game, f"--players={players}"]


def size(steps: int, envs: int = 10, threads: int = CORES) -> list[str]:
    return [f"--envs={envs}", f"--steps={steps}", f"--threads={threads}"]


def with_mean(work: str, rows: Iterable[Row]) -> Iterator[Row]:
    ratios = []
    for row in rows:
        ratios.append(row.ratio)
        yield row
    yield Row(f"{work}, geometric mean", "", "", statistics.geometric_mean(ratios))


def rate(command: list[str]) -> float:
    """Steps a second. A harness that fails makes the command, and so the benchmark, fail."""
    # This one cannot read a hand of ten, which comes up in one episode of 300.
    may_fail = str(MODEL_WRITTEN / "chopsticks.py") in command
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=not may_fail).stdout)
    return float(report["steps"] / report["seconds"])


def duration(command: list[str], status: int = 0) -> float:
    started = time.perf_counter()
    if subprocess.run(command, stdout=subprocess.PIPE).returncode != status:
        raise SystemExit(f"{command} did not end with status {status}")
    return time.perf_counter() - started


def times(work: str, ours: float, theirs: float) -> Row:
    return Row(work, f"{ours * 1000:.2f} ms", f"{theirs * 1000:.2f} ms", theirs / ours)


def main() -> None:
    groups = [
        "rust",
        "python",
        "textarena",
        "threads",
        "fresh",
        "start",
        "source",
        "probes",
        "loops",
        "search",
    ]
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("groups", nargs="*", choices=groups, help="default: all")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    bench = Bench(arguments.build, arguments.repeats)
    print(f"{CORES} cores, CPython {sys.version.split()[0]}; a ratio above 1 favours Roundpen\n")
    print("| Work | Roundpen | Peer | Ratio |\n|---|--:|--:|--:|")
    for group in arguments.groups or groups:
        for row in getattr(bench, group)():
            print(f"| {row.work} | {row.ours} | {row.theirs} | {row.ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
