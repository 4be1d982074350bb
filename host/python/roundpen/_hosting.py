"""The user's own environments, which run in this process as trusted code."""

import contextlib
import copy
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

import roundpen_guest

from . import _libraries
from ._plain_game import PlainGame
from ._table import RngOwner, Table, shared_random


class Env(Protocol):
    """TextArena's interface."""

    def reset(self, num_players: int, seed: int | None) -> Any: ...
    def get_observation(self) -> Any: ...
    def step(self, action: str) -> Any: ...
    def close(self) -> Any: ...


class LibraryObject(Protocol):
    """An environment of Gymnasium's or PettingZoo's."""

    @property
    def unwrapped(self) -> Any: ...


class OpenSpielGame(Protocol):
    def new_initial_state(self) -> Any: ...


AnyEnv: TypeAlias = Env | LibraryObject | OpenSpielGame


class NativeGame(NamedTuple):
    """An environment, with what Roundpen would otherwise find out or assume about it."""

    env: AnyEnv | Callable[[], AnyEnv]
    """Called for each episode. An environment itself is copied for each."""
    name: str | None = None
    players: int | None = None
    rules: str | None = None
    reward_range: tuple[float, float] | None = None
    copyable: bool = True
    """False for one that holds a model, say. Probes then replay the episode from its seed."""


Game: TypeAlias = str | os.PathLike[str] | AnyEnv | Callable[[], AnyEnv] | NativeGame


class Host:
    """What the native module reads of a game."""

    def __init__(self, game: roundpen_guest.Game, id: str, copyable: bool = True) -> None:
        self._game, self._copyable = game, copyable
        self.id, self.name, self.rules = id, game.name, game.rules
        self.players, self.reward_range = game.players, game.reward_range

    def new_table(self) -> Table:
        # The game has played no episode, so its copies share nothing that changes.
        return Table(copy.copy(self._game), self._copyable)


def host_object(native: NativeGame, keep_hints: bool) -> Host:
    with _own_random():
        game = _open(native, keep_hints)
    host = Host(game, f"python:{native.name or game.name}", native.copyable)
    host.name = native.name or game.name
    host.rules = game.rules if native.rules is None else native.rules
    return host


def host_by_name(name: str, options: list[tuple[str, str]], confined: bool) -> Host | None:
    """None for a name that is no library's. `confined` says that it was given data or limits."""
    if not _libraries.is_name(name):
        return None
    if confined:
        flags = "--game-data, --game-fuel and --game-memory"
        raise roundpen_guest.BadOption(f"{flags} are for sandboxed games, and this runs natively")
    with _own_random():
        return Host(_libraries.by_name(name, options), name)


@contextlib.contextmanager
def _own_random() -> Iterator[None]:
    """Opening a game may seed the global `random`, or draw from it."""
    with shared_random.kept(), shared_random.lock:
        shared_random.hand_to(RngOwner())
        yield


def _is_env(value: object) -> bool:
    methods = ("reset", "get_observation", "step", "close")
    return not isinstance(value, type) and all(hasattr(value, name) for name in methods)


def _open(native: NativeGame, keep_hints: bool) -> roundpen_guest.Game:
    source: Any = native.env
    sample = source() if callable(source) and not _is_env(source) else source
    adapter = _libraries.adapter_of(sample)
    if not (adapter or _is_env(sample)):
        raise TypeError(
            "a game is a name, a path, an object of Gymnasium, PettingZoo or OpenSpiel, an object "
            "with reset, get_observation, step and close, or a callable that makes one; "
            f"{type(sample).__name__} is none of these"
        )
    if source is sample and not native.copyable:
        raise TypeError("a game that is not copyable needs a callable that makes its environment")
    if adapter:
        try:
            hosted = adapter.by_object(sample, None if source is sample else source)
        except roundpen_guest.BadOption as refusal:
            raise ValueError(f"{type(sample).__name__} cannot be played: {refusal}") from None
        if native.players not in (None, hosted.players):
            raise ValueError(f"{hosted.name} has {hosted.players} players, not {native.players}")
        hosted.reward_range = native.reward_range or hosted.reward_range
        return hosted
    # An environment of TextArena's has imported it, and others need not have it installed.
    if "textarena" in sys.modules and isinstance(sample, sys.modules["textarena"].Env):
        from roundpen_textarena import native as textarena
        from roundpen_textarena.cloning import clone

        make_env = source if source is not sample else lambda: clone(sample)
        if game := textarena.host(make_env, native.players, native.reward_range, keep_hints):
            return game
    make_env = source if source is not sample else lambda: copy.deepcopy(sample)
    return PlainGame(make_env, native.players, native.reward_range)
