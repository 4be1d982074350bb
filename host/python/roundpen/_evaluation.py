"""Scores harnesses on a game."""

from __future__ import annotations

import contextvars
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING

from . import _cancel, _native
from ._hosting import Game, Games
from ._installation import installation
from ._source import Code, Source, native_code
from .options import EvalOptions, as_flags
from .results import Report, read

if TYPE_CHECKING:
    from concurrent.futures import Future

    from typing_extensions import Unpack

_BUDGET = "10s"
# Candidates taken ahead for each worker, so that one that loops leaves no core idle.
_LOOK_AHEAD = 128


def evaluate(harness: Code, game: Game, **options: Unpack[EvalOptions]) -> Report:
    """Play a harness on a game. Whatever it does wrong is in the report, and is not raised."""
    return _evaluator(Games([game], options), options)(harness)


def evaluate_many(
    harnesses: Iterable[Code],
    game: Game,
    *,
    workers: int | None = None,
    **options: Unpack[EvalOptions],
) -> Generator[Report, None, None]:
    """Yield one report for each harness, in their order, while later ones are being played.

    Each harness has a `budget` of fuel, by default ten seconds on its own clock. `workers` is
    how many are played at once: by default one for each core, and one on a native game.
    """
    if isinstance(harnesses, str | Source):
        raise TypeError("evaluate_many takes several harnesses; use evaluate for one")
    if workers is not None and workers < 1:
        raise ValueError("workers must be at least 1")
    games = Games([game], options)
    workers = workers or (1 if games.natives else os.cpu_count() or 1)
    options.setdefault("budget", _BUDGET)
    if workers == 1:
        evaluate_one = _evaluator(games, options)
        return (evaluate_one(harness) for harness in harnesses)
    options.setdefault("threads", 1)
    return _side_by_side(_evaluator(games, options), harnesses, workers)


def eval_flags(games: Games, options: EvalOptions) -> list[str]:
    # The command wants a harness among its arguments, which nothing reads here.
    return ["-", *games.flags, *as_flags(EvalOptions, options)]


def _evaluator(games: Games, options: EvalOptions) -> Callable[[Code], Report]:
    evaluator = _native.Evaluator(installation(), eval_flags(games, options), games.natives)

    def evaluate_one(harness: Code) -> Report:
        with games.playing():
            return read(Report, evaluator.evaluate(native_code(harness)))

    return evaluate_one


def _side_by_side(
    evaluate_one: Callable[[Code], Report], harnesses: Iterable[Code], workers: int
) -> Generator[Report, None, None]:
    from concurrent.futures import ThreadPoolExecutor  # Slow to import, and the command would pay.

    pool, switch = ThreadPoolExecutor(workers), threading.Event()
    pending: deque[Future[Report]] = deque()
    try:
        for harness in harnesses:
            work = functools.partial(evaluate_one, harness)
            job = functools.partial(_cancel.under, switch, work)
            pending.append(pool.submit(contextvars.copy_context().run, job))
            while pending and (pending[0].done() or len(pending) >= workers * _LOOK_AHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        switch.set()
        pool.shutdown(wait=False, cancel_futures=True)
