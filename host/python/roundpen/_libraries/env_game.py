"""What Gymnasium's and PettingZoo's environments share as games."""

from __future__ import annotations

import copy
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from roundpen_guest import Ending

from .boards import Board, Seat
from .copies import clone, copier
from .game import LibraryGame

if TYPE_CHECKING:
    from typing_extensions import Self

_NOT_IN_PLAY: Board = ('{"observation": null}', None)


class Maker(NamedTuple):
    """Where the environments of a game come from."""

    make: Callable[[], Any]
    reuses: bool
    """Whether one serves many episodes. A user's wrappers may remember earlier ones."""

    @classmethod
    def of_object(cls, sample: Any, make: Callable[[], Any] | None) -> Maker:
        return cls(make or copier(sample), reuses=False)


class EnvGame(LibraryGame):
    def __init__(self, name: str, rules: str, seats: list[Seat], maker: Maker) -> None:
        self.name, self.rules, self.players = name, rules, len(seats)
        self._seats, self._maker = seats, maker
        self._env: Any = None
        self._player = 0
        self._boards: list[Board] = []
        self._returns: list[float] = []

    def reset(self, seed: int) -> None:
        if self._env is not None and not self._maker.reuses:
            self._env.close()
            self._env = None
        if self._env is None:
            self._env = self._maker.make()
        self._boards, self._returns = [_NOT_IN_PLAY] * self.players, [0.0] * self.players
        self._begin(seed)

    @abstractmethod
    def _begin(self, seed: int) -> None:
        """Resets the environment, and finds the first turn."""

    def player(self) -> int:
        return self._player

    def observe(self, player: int) -> str:
        return self._boards[player][0]

    def legal_actions(self) -> list[str] | None:
        return self._seats[self._player].actions.listed(self._boards[self._player][1])

    def sample_action(self, seed: int) -> str:
        return self._seats[self._player].actions.sample(seed, self._boards[self._player][1])

    def rewards_so_far(self) -> list[float]:
        return self._returns.copy()

    def copy(self) -> Self | None:
        twin = copy.copy(self)
        twin._env = clone(self._env)
        twin._boards, twin._returns = self._boards.copy(), self._returns.copy()
        return None if twin._env is None else twin

    def _read(self, action: str) -> Any:
        return self._seats[self._player].actions.read(action, self._boards[self._player][1])

    def _give_turn(self, player: int, board: Board) -> None:
        if board[1] == []:
            raise RuntimeError("the episode goes on, but the action mask allows nothing")
        self._player, self._boards[player] = player, board

    def _ending(self, truncated: bool) -> Ending:
        return Ending(self._returns, "truncated" if truncated else "terminated")
