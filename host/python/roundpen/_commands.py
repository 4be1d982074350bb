"""`roundpen synth` and `roundpen play` as functions."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, overload

from . import _native
from ._hosting import Game, Games
from ._installation import installation
from ._players import STAND_IN, Model, Player, as_word, given_model, given_player, given_players
from ._source import Code, as_file
from .options import Path, PlayOptions, SynthOptions, as_flags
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
    games = _games(game, options)
    flags = [*games.flags, f"--out={os.fspath(out)}", *as_flags(SynthOptions, options)]
    flags.append(f"--model={model if isinstance(model, str) else STAND_IN}")
    function = None if isinstance(model, str) else given_model(model)
    opponent = given_player(options.get("opponent"))
    tell = None if progress is None else lambda text: progress(read(Progress, text))
    with games.playing(), contextlib.ExitStack() as files:
        if start_from is not None:
            flags.append(f"--from={files.enter_context(as_file(start_from))}")
        text = _native.synthesize(installation(), flags, games.natives, function, opponent, tell)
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
    """Play matches on a game, or on each of a list.

    A player is a PLAYER of the command, a `ModelPlayer`, or an agent: a callable from an
    observation to the action. What a callable raises ends the matches and is raised here.
    """
    if isinstance(players, str):
        raise TypeError("players is a list, with one PLAYER for each seat")
    games = _games(game, options)
    flags = [*games.flags, *as_flags(PlayOptions, options)]
    flags += [f"--player={as_word(player)}" for player in players]
    with games.playing():
        text = _native.play(installation(), flags, games.natives, given_players(players))
    results = read_all(GameResult, text)
    return results if isinstance(game, list) else results[0]


def _games(game: Game | list[Game] | list[str], options: Mapping[str, object]) -> Games:
    if isinstance(game, str) and _native.is_set(game):
        raise ValueError(f"{game} is a set of games, so pass it in a list")
    return Games(game if isinstance(game, list) else [game], options)
