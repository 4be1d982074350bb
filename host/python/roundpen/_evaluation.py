"""Scores harnesses on a game."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING

from . import _native
from ._hosting import Game
from ._libraries import is_name
from ._request import Request
from ._source import Code, Source, native_code
from .options import EvalOptions
from .results import Report, read

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BUDGET = "10s"


def evaluate(harness: Code, game: Game, **options: Unpack[EvalOptions]) -> Report:
    """Play a harness on a game. Whatever it does wrong is in the report, and is not raised."""
    return _evaluator(game, options)(harness)


def evaluate_many(
    harnesses: Iterable[Code],
    game: Game,
    *,
    workers: int | None = None,
    **options: Unpack[EvalOptions],
) -> Generator[Report, None, None]:
    """Yield one report for each harness, in their order, while later ones are being played.

    Each harness has a `budget` of fuel, by default ten seconds on its own clock. `workers` is
    how many are played at once: by default one for each core, and one on a native game or
    against an agent. With more than one, the iterable is read on another thread.
    """
    if isinstance(harnesses, str | Source):
        raise TypeError("evaluate_many takes several harnesses; use evaluate for one")
    if workers is not None and workers < 1:
        raise ValueError("workers must be at least 1")
    is_native = is_name(game) if isinstance(game, str) else not isinstance(game, os.PathLike)
    in_python = is_native or callable(options.get("opponent"))
    workers = workers or (1 if in_python else os.cpu_count() or 1)
    options.setdefault("budget", _BUDGET)
    if workers == 1:
        evaluate_one = _evaluator(game, options)
        return (evaluate_one(harness) for harness in harnesses)
    options.setdefault("threads", 1)
    from ._streaming import side_by_side  # Slow to import, and the command would pay.

    return side_by_side(_evaluator(game, options), harnesses, workers)


def _evaluator(game: Game, options: EvalOptions) -> Callable[[Code], Report]:
    request = Request(EvalOptions, options, [game])
    evaluator = _native.Evaluator(request)

    def evaluate_one(harness: Code) -> Report:
        with request.playing():
            return read(Report, evaluator.evaluate(native_code(harness)))

    return evaluate_one
