"""The kept mutants, as mutants.tsv stores them."""

import csv
import json
from dataclasses import dataclass

from .games import HERE, Game
from .operators import Mutant, mutants

FILE = HERE / "mutants.tsv"
COLUMNS = ["game", "place", "operator", "code", "fault", "seed", "action", "trail"]


@dataclass(frozen=True)
class Witness:
    """After `trail` from `seed`, the mutant is wrong about `action` and the original is right."""

    # `false-accept`, `false-reject` or `crash`.
    fault: str
    seed: int
    trail: tuple[str, ...]
    action: str


@dataclass(frozen=True)
class Kept:
    game: Game
    mutant: Mutant
    witness: Witness


def _place(mutant: Mutant) -> str:
    return f"{mutant.line}:{mutant.column}"


def _rows() -> list[list[str]]:
    with FILE.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, "excel-tab", quoting=csv.QUOTE_NONE))[1:]


def read(game: Game) -> list[Kept]:
    """Builds the game's mutants again, in the order in which they were drawn."""
    built = {(_place(it), it.operator, it.code): it for it in mutants(game.source())}
    kept = []
    for name, place, operator, code, fault, seed, action, trail in _rows():
        if name != game.name:
            continue
        if (place, operator, code) not in built:
            advice = f"run `bench/mutants select --games {name}`"
            raise SystemExit(f"{game.checker} has changed at {place}: {advice}")
        witness = Witness(fault, int(seed), tuple(json.loads(trail)), action)
        kept.append(Kept(game, built[place, operator, code], witness))
    return kept


def write(game: Game, kept: list[Kept]) -> None:
    """Replaces this game's rows."""
    rows = [row for row in _rows() if row[0] != game.name]
    for mutant, witness in ((it.mutant, it.witness) for it in kept):
        trail = json.dumps(witness.trail, separators=(",", ":"))
        where = [game.name, _place(mutant), mutant.operator, mutant.code]
        rows.append([*where, witness.fault, str(witness.seed), witness.action, trail])
    rows.sort(key=lambda row: row[0])
    FILE.write_text("".join("\t".join(row) + "\n" for row in [COLUMNS, *rows]), encoding="utf-8")
