"""What one binary makes of a game's right checker and of its mutants."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .binary import Json, Roundpen
from .games import Game

# Two reports that agree on these are of the same episodes and probes.
IDENTITY = ["steps", "episodes", "checker", "probed", "fuel", "game_fuel"]


@dataclass(frozen=True)
class Verdict:
    # `passed`, `caught` or `inconclusive`.
    outcome: str
    seconds: float
    detail: str = ""
    fingerprint: str = ""


@dataclass(frozen=True)
class Result:
    unprobed: Verdict
    default: Verdict
    confirmed: Verdict | None


def _objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        yield from _objects(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _objects(item)


def _verdict(record: Json, seconds: float, first_report: Json) -> Verdict:
    """`record` is a report, or a search's evaluation with all its reports."""
    fingerprint = json.dumps([first_report[key] for key in IDENTITY], sort_keys=True)
    for it in _objects(record):
        if it.get("blame") == "harness":
            where = f"{it['kind']} of {it['action']!r} at step {it['step']} of seed {it['seed']}"
            return Verdict("caught", seconds, f"{where}: {it['message']!r}", fingerprint)
    for it in _objects(record):
        if it.get("inconclusive"):
            return Verdict("inconclusive", seconds, str(it["inconclusive"]), fingerprint)
    return Verdict("passed", seconds, "", fingerprint)


class Measurement:
    def __init__(self, binary: Path, confirm_by: str, cache: Path | None = None) -> None:
        self._roundpen, self._confirm_by, self._cache = Roundpen(binary), confirm_by, cache
        self._binary_hash = hashlib.sha256(binary.read_bytes()).hexdigest()
        lines = cache.read_text().splitlines() if cache and cache.exists() else []
        self._known = {key: Verdict(**verdict) for key, verdict in map(json.loads, lines)}

    def right(self, game: Game) -> Result:
        source = game.source()
        unprobed, default = self._eval(game, source, "--probes=0"), self._eval(game, source)
        return Result(unprobed, default, self._confirm(game, source))

    def mutant(self, game: Game, source: str, right: Result) -> Result | None:
        """None if it fails without probes, and so is no part of the benchmark."""
        unprobed = self._eval(game, source, "--probes=0")
        if unprobed.outcome != "passed":
            return None
        default = self._eval(game, source)
        if right.confirmed is None:
            return Result(unprobed, default, None)
        # A search whose first evaluation is the default one fails whatever that fails.
        starts_alike = right.confirmed.fingerprint == right.default.fingerprint
        if default.outcome == "caught" and (starts_alike or self._confirm_by == "eval"):
            return Result(unprobed, default, default)
        return Result(unprobed, default, self._confirm(game, source))

    def _eval(self, game: Game, source: str, *flags: str) -> Verdict:
        def run() -> Verdict:
            report = self._roundpen.evaluate(game, source, *flags)
            return _verdict(report, report["seconds"], report)

        return self._cached(run, game.game, source, "eval", *flags)

    def _confirm(self, game: Game, source: str) -> Verdict | None:
        def search() -> Verdict:
            # The evaluation leaves out the final test, which does not count.
            result, evaluation = self._roundpen.synth(game, source)
            verdict = _verdict(evaluation, result["evaluation_seconds"], evaluation["report"])
            if result["stop"] == "solved":
                return Verdict("passed", verdict.seconds, "", verdict.fingerprint)
            if verdict.outcome == "passed":
                return Verdict("inconclusive", verdict.seconds, result["stop"], verdict.fingerprint)
            return verdict

        if self._confirm_by == "synth":
            return self._cached(search, game.game, source, "synth")
        return self._eval(game, source, "--confirm") if self._confirm_by == "eval" else None

    def _cached(self, run: Callable[[], Verdict], *job: str) -> Verdict:
        key = hashlib.sha256(json.dumps([self._binary_hash, *job]).encode()).hexdigest()
        if key not in self._known:
            self._known[key] = run()
            if self._cache:
                with self._cache.open("a") as file:
                    print(json.dumps([key, asdict(self._known[key])]), file=file)
        return self._known[key]
