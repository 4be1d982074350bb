"""Evaluations, cut between their rollouts."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import ray

from .. import _native
from .._hosting import Game
from .._request import Request
from .._source import Code, Source, native_code
from ..options import EvalOptions
from ..results import Report, read
from ._interpreters import Loan, lend
from ._tasks import RETRIES, launch, part_of, portable, supervising

if TYPE_CHECKING:
    from typing_extensions import Unpack

G = TypeVar("G", bound=Game)

# Each task opens its game anew, so more would only cost time.
_ENOUGH_TASKS = 1024


def evaluate(harness: Code, game: Game, **options: Unpack[EvalOptions]) -> Report:
    """As `roundpen.evaluate`, with the `envs` rollouts spread over the cluster."""
    return _evaluate_all([(game, harness)], options)[0]


def sweep(harnesses: Mapping[G, Code], **options: Unpack[EvalOptions]) -> dict[G, Report]:
    """Evaluate each game's harness, with the rollouts of all spread over the cluster."""
    return dict(zip(harnesses, _evaluate_all(list(harnesses.items()), options), strict=True))


def _evaluate_all(pairs: Sequence[tuple[Game, Code]], options: EvalOptions) -> list[Report]:
    if not pairs:
        return []
    request = Request(EvalOptions, options)
    names = [Request(EvalOptions, options, [game]).games[0] for game, _ in pairs]
    sources = [portable(harness, name) for (_, harness), name in zip(pairs, names, strict=True)]
    first, last = _native.rollouts(request)
    parts = min(last - first, max(1, _ENOUGH_TASKS // len(pairs)))
    cuts = [first + (last - first) * part // parts for part in range(parts + 1)]

    loan = lend((game for game, _ in pairs), [*sources, options.get("opponent")])
    tasks: list[Any] = []
    with supervising(tasks):
        for (game, _), source in zip(pairs, sources, strict=True):
            where = os.fspath(game) if isinstance(game, os.PathLike) else game
            shared = ray.put(source), ray.put(where)
            for start, end in pairwise(cuts):
                part = part_of(options, len(tasks), len(tasks) + 1, parts * len(pairs))
                tasks.append(launch(_play, RETRIES, part, loan, *shared, start, end))
        shards = ray.get(tasks)
    merged = [_native.merge(request, shards[at : at + parts]) for at in range(0, len(tasks), parts)]
    repeating = [pair for pair, report in zip(pairs, merged, strict=True) if report is None]
    opened = iter(_evaluate_all(repeating, {**options, "openings": "always"}))
    return [next(opened) if report is None else read(Report, report) for report in merged]


def _play(
    options: EvalOptions, loan: Loan, source: Source, game: Game, start: int, end: int
) -> str:
    loan.take()
    request = Request(EvalOptions, options, [game])
    with request.playing():
        return _native.Evaluator(request).evaluate(native_code(source), (start, end))
