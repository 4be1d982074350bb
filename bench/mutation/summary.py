"""Prints the rates as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .games import Game
from .measurement import Result, Verdict
from .table import Kept

HEADS = ["`eval`", "Confirmation", "Inconclusive", "Time, right", "Time, mutants"]


@dataclass
class Measured:
    """One game. Each list of results has one for each binary, ours first."""

    game: Game
    right: list[Result]
    mutants: list[tuple[Kept, list[Result]]]
    # Mutants of the table that some binary failed without probes.
    dropped: int

    def false_alarms(self, binary: int) -> Iterator[str]:
        right = self.right[binary]
        for job, verdict in ("eval", right.default), ("confirmation", right.confirmed):
            if verdict and verdict.outcome != "passed":
                yield f"{self.game.name}, {job}: {verdict.outcome}, {verdict.detail}"


def _rate(verdicts: list[Verdict]) -> str:
    caught = sum(it.outcome == "caught" for it in verdicts)
    return f"{caught} ({caught / len(verdicts):.1%})" if verdicts else ""


def _time(results: list[Result]) -> str:
    pairs = [(it.default, it.unprobed) for it in results if it.unprobed]
    if not pairs:
        return ""
    default, unprobed = zip(*pairs, strict=True)
    wall = sum(it.seconds for it in default) / sum(it.seconds for it in unprobed)
    spent = [sum(it.processor_seconds for it in each) for each in (default, unprobed)]
    return f"{wall:.2f} ({spent[0] / spent[1]:.2f})"


def row(name: str, games: list[Measured]) -> str:
    cells = [name, str(sum(len(game.mutants) for game in games))]
    for binary in range(len(games[0].right)):
        results = [each[binary] for game in games for _, each in game.mutants]
        verdicts = [it.default for it in results], [it.confirmed for it in results if it.confirmed]
        doubts = [sum(it.outcome == "inconclusive" for it in each) for each in verdicts]
        cells += [*map(_rate, verdicts), "{} and {}".format(*doubts)]
        cells += [_time([game.right[binary] for game in games]), _time(results)]
    return f"| {' | '.join(cells)} |"


def _survivors(game: Measured) -> Iterator[str]:
    for kept, (result, *_) in game.mutants:
        if result.default.outcome == "caught":
            continue
        mutant, witness = kept.mutant, kept.witness
        confirmed = result.confirmed.outcome if result.confirmed else "not run"
        yield (
            f"- {game.game.name}, line {mutant.line}: `{mutant.code}`\n"
            f"  `eval`: {result.default.outcome}; confirmation: {confirmed}. "
            f"Witness: a {witness.fault} of `{witness.action}` with seed {witness.seed}, "
            f"after {len(witness.trail)} moves `{' '.join(witness.trail)}`"
        )


def _missed_by_baseline(game: Measured) -> Measured:
    missed = [it for it in game.mutants if it[1][-1].default.outcome != "caught"]
    return replace(game, mutants=missed)


def lines(games: list[Measured]) -> Iterator[str]:
    binaries = ["", "Baseline: "][: len(games[0].right)]
    heads = ["Game", "Mutants", *(binary + head for binary in binaries for head in HEADS)]
    yield f"| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}"
    for title, held_out in ("**Tuning games**", False), ("**Held-out games**", True):
        if group := [it for it in games if it.game.held_out == held_out]:
            yield from (row(it.game.name, [it]) for it in group)
            yield row(title, group)
    yield row("**All**", games)
    if len(binaries) > 1:
        yield row("Missed by the baseline's `eval`", list(map(_missed_by_baseline, games)))
    yield f"\nLeft out, as they fail without probes: {sum(it.dropped for it in games)} mutants."
    for at, binary in enumerate(binaries):
        alarms = [alarm for game in games for alarm in game.false_alarms(at)]
        confirmed = all(game.right[at].confirmed for game in games)
        jobs = "`eval` and the confirmation" if confirmed else "`eval`"
        yield f"\n{binary}Right checkers that did not pass {jobs}: {len(alarms) or 'none'}."
        yield from (f"- {alarm}" for alarm in alarms)
    survivors = [survivor for game in games for survivor in _survivors(game)]
    yield f"\nMutants that `eval` did not catch: {len(survivors) or 'none'}."
    yield from survivors
