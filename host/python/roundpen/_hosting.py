"""The user's own environments, which run in this process as trusted code."""

import copy
import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

import roundpen_guest

from ._plain_game import PlainGame
from ._table import RngOwner, Table, shared_random


class Env(Protocol):
    """TextArena's interface."""

    def reset(self, num_players: int, seed: int | None) -> Any: ...
    def get_observation(self) -> Any: ...
    def step(self, action: str) -> Any: ...
    def close(self) -> Any: ...


class NativeGame(NamedTuple):
    """An environment, with what Roundpen would otherwise find out or assume about it."""

    env: Env | Callable[[], Env]
    """Called for each episode. An environment itself is copied for each."""
    name: str | None = None
    players: int | None = None
    rules: str | None = None
    reward_range: tuple[float, float] | None = None
    copyable: bool = True
    """False for one that holds a model, say. Probes then replay the episode from its seed."""


Game: TypeAlias = str | os.PathLike[str] | Env | Callable[[], Env] | NativeGame


class Host:
    """What the native module reads of a game."""

    def __init__(self, native: NativeGame, keep_hints: bool) -> None:
        with shared_random.kept(), shared_random.lock:
            shared_random.hand_to(RngOwner())
            self._game = _open(native, keep_hints)
        self._copyable = native.copyable
        self.name = native.name or self._game.name
        self.id = f"python:{self.name}"
        self.rules = self._game.rules if native.rules is None else native.rules
        self.players = self._game.players
        self.reward_range = self._game.reward_range

    def new_table(self) -> Table:
        # The game has played no episode, so its copies share nothing that changes.
        return Table(copy.copy(self._game), self._copyable)


def _is_env(value: object) -> bool:
    methods = ("reset", "get_observation", "step", "close")
    return not isinstance(value, type) and all(hasattr(value, name) for name in methods)


def _open(native: NativeGame, keep_hints: bool) -> roundpen_guest.Game:
    source: Any = native.env
    sample = source() if callable(source) and not _is_env(source) else source
    if not _is_env(sample):
        raise TypeError(
            "a game is a name, a path, an object with reset, get_observation, step and close, "
            f"or a callable that makes one; {type(sample).__name__} is none of these"
        )
    if source is sample and not native.copyable:
        raise TypeError("a game that is not copyable needs a callable that makes its environment")
    # An environment of TextArena's has imported it, and others need not have it installed.
    if "textarena" in sys.modules and isinstance(sample, sys.modules["textarena"].Env):
        from roundpen_textarena import native as textarena
        from roundpen_textarena.cloning import clone

        make_env = source if source is not sample else lambda: clone(sample)
        if game := textarena.host(make_env, native.players, native.reward_range, keep_hints):
            return game
    make_env = source if source is not sample else lambda: copy.deepcopy(sample)
    return PlainGame(make_env, native.players, native.reward_range)
