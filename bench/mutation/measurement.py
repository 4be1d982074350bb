"""What one binary makes of a game's right checker and of its mutants."""

import hashlib
import json
import resource
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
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
    detail: str
    # These three are of the first report, if there are several.
    fingerprint: str
    fails_in_play: bool
    seconds: float
    # Of the whole process.
    processor_seconds: float = 0


@dataclass(frozen=True)
class Result:
    default: Verdict
    # Each is None if it was not run.
    unprobed: Verdict | None
    confirmed: Verdict | None


def _objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        yield from _objects(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _objects(item)


def _outcome(record: Json) -> tuple[str, str]:
    for it in _objects(record):
        if it.get("blame") == "harness":
            where = f"{it['kind']} of {it['action']!r} at step {it['step']} of seed {it['seed']}"
            return "caught", f"{where}: {it['message']!r}"
    for it in _objects(record):
        if it.get("inconclusive"):
            return "inconclusive", str(it["inconclusive"])
    return "passed", ""


def _fails_in_play(report: Json) -> bool:
    # A report may count wrong verdicts that it does not list.
    return report["checker"]["false_rejects"] > report["probed"]["false_rejects"] or any(
        it["blame"] == "harness" and not it["probe"] for it in report["failures"]
    )


def _verdict(record: Json, report: Json) -> Verdict:
    """`record` is `report` itself, or a search's evaluation that begins with it."""
    fingerprint = json.dumps([report[key] for key in IDENTITY], sort_keys=True)
    return Verdict(*_outcome(record), fingerprint, _fails_in_play(report), report["seconds"])


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Measurement:
    def __init__(self, binary: Path, confirm_by: str, cache: Path | None) -> None:
        self._roundpen, self._confirm_by, self._cache = Roundpen(binary), confirm_by, cache
        self._binary_hash = hashlib.sha256(binary.read_bytes()).hexdigest()
        lines = cache.read_text().splitlines() if cache and cache.exists() else []
        self._known = {key: Verdict(**verdict) for key, verdict in map(json.loads, lines)}
        # Whether a search was seen to begin with the default evaluation.
        self._begins_as_eval = False

    def right(self, game: Game, confirm: bool) -> Result:
        source = game.source()
        # Fills the binary's cache, so that no timed run has to compile.
        self._eval(game, source, "--probes=0", "--episodes=1", "--steps=1")
        unprobed, default = self._eval(game, source, "--probes=0"), self._eval(game, source)
        return Result(default, unprobed, self._confirm(game, source, default) if confirm else None)

    def mutant(self, game: Game, source: str, timed: bool) -> Result | None:
        """None if it fails without probes, and so is no part of the benchmark."""
        default, unprobed = self._eval(game, source), None
        if timed or default.fails_in_play:
            unprobed = self._eval(game, source, "--probes=0")
            if unprobed.outcome == "caught":
                return None
        return Result(default, unprobed if timed else None, self._confirm(game, source, default))

    def _eval(self, game: Game, source: str, *flags: str) -> Verdict:
        def run() -> Verdict:
            report = self._roundpen.evaluate(game, source, *flags)
            return _verdict(report, report)

        return self._cached(run, game.game, source, "eval", *flags)

    def _confirm(self, game: Game, source: str, default: Verdict) -> Verdict | None:
        if self._confirm_by == "none":
            return None
        # A search that begins with the default evaluation fails whatever that fails.
        if default.outcome == "caught" and (self._begins_as_eval or self._confirm_by == "eval"):
            return default
        if self._confirm_by == "eval":
            return self._eval(game, source, "--confirm")
        verdict = self._cached(lambda: self._search(game, source), game.game, source, "synth")
        self._begins_as_eval = verdict.fingerprint == default.fingerprint
        return verdict

    def _search(self, game: Game, source: str) -> Verdict:
        # The evaluation leaves out the final test, which does not count.
        result, evaluation = self._roundpen.synth(game, source)
        verdict = _verdict(evaluation, evaluation["report"])
        if result["stop"] == "solved":
            return replace(verdict, outcome="passed", detail="")
        if verdict.outcome == "passed":
            return replace(verdict, outcome="inconclusive", detail=result["stop"])
        return verdict

    def _cached(self, run: Callable[[], Verdict], *job: str) -> Verdict:
        key = hashlib.sha256(json.dumps([self._binary_hash, *job]).encode()).hexdigest()
        if key not in self._known:
            before, verdict = _processor_seconds(), run()
            self._known[key] = replace(verdict, processor_seconds=_processor_seconds() - before)
            if self._cache:
                with self._cache.open("a") as file:
                    print(json.dumps([key, asdict(self._known[key])]), file=file)
        return self._known[key]
