"""Reads the corrections from table.tsv, which the host reads too, to mark corrected games.

docs/textarena.md describes each, and tests/data/textarena has its cases.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from . import dead_ends, endings, searches, verdicts

EVERY_GAME = "*"
_MODULES = {"dead_ends": dead_ends, "endings": endings, "searches": searches, "verdicts": verdicts}


class Correction(NamedTuple):
    name: str
    family: str
    # A method of the game, or with `state.` in front, of its state.
    method: str
    replacement: Callable[..., Any]


def _correction(row: str) -> Correction:
    name, family, method, replacement = row.split("\t")
    module, function = replacement.split(".")
    return Correction(name, family, method, getattr(_MODULES[module], function))


_ROWS = Path(__file__).with_name("table.tsv").read_text(encoding="utf-8").splitlines()
CORRECTIONS = [_correction(row) for row in _ROWS if not row.startswith("#")]
