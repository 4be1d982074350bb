"""`roundpen synth` and `roundpen play` as functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, overload

from . import _native
from ._hosting import Game
from ._players import Model, Player, named
from ._request import Request
from ._source import Code, Source
from .options import Path, PlayOptions, SynthOptions
from .results import GameResult, Progress, Synthesis, read, read_all

if TYPE_CHECKING:
    from typing_extensions import Unpack


@overload
def synthesize(
    game: Game,
    model: str | Model,
    out: Path,
    *,
    start_from: Code | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[SynthOptions],
) -> Synthesis: ...
@overload
def synthesize(
    game: list[Game] | list[str],
    model: str | Model,
    out: Path,
    *,
    start_from: Code | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[SynthOptions],
) -> list[Synthesis]: ...
def synthesize(
    game: Game | list[Game] | list[str],
    model: str | Model,
    out: Path,
    *,
    start_from: Code | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[SynthOptions],
) -> Synthesis | list[Synthesis]:
    """Have a model write a harness for a game, or for each of a list. The same `out` resumes.

    `model` is a MODEL of the command, or a callable. It and `progress`, which hears of each
    candidate, are called on other threads. What they raise ends the search and is raised here.
    """
    opponent = options.get("opponent")
    league = opponent if isinstance(opponent, list) else []
    options["opponent"] = None if isinstance(opponent, list) else opponent
    request = Request(SynthOptions, options, _games(game), league, start_from)
    writer = model if isinstance(model, str) else named(model)
    tell = None if progress is None else lambda text: progress(read(Progress, text))
    with request.playing():
        text = _native.synthesize(request, writer, os.fspath(out), tell)
    results = read_all(Synthesis, text)
    for result in results:
        with open(result.harness, encoding="utf-8", newline="") as file:
            result["code"] = file.read()
    return results if isinstance(game, list) else results[0]


@overload
def play(game: Game, players: Sequence[Player], **options: Unpack[PlayOptions]) -> GameResult: ...
@overload
def play(
    game: list[Game] | list[str], players: Sequence[Player], **options: Unpack[PlayOptions]
) -> list[GameResult]: ...
def play(
    game: Game | list[Game] | list[str], players: Sequence[Player], **options: Unpack[PlayOptions]
) -> GameResult | list[GameResult]:
    """Play matches on a game, or on each of a list. More players than seats play a round robin.

    A player is a PLAYER of the command, a `Source`, a `ModelPlayer`, or an agent: a callable from
    an observation to the action. What a callable raises ends the matches and is raised here.
    """
    if isinstance(players, str | Source):
        raise TypeError("players is a list, with one PLAYER for each seat")
    if not players:
        raise ValueError("the list of players is empty")
    request = Request(PlayOptions, options, _games(game), players)
    with request.playing():
        text = _native.play(request)
    results = read_all(GameResult, text)
    return results if isinstance(game, list) else results[0]


def _games(game: Game | list[Game] | list[str]) -> Sequence[Game]:
    if isinstance(game, str) and _native.is_set(game):
        raise ValueError(f"{game} is a set of games, so pass it in a list")
    if game == []:
        raise ValueError("the list of games is empty")
    return game if isinstance(game, list) else [game]
