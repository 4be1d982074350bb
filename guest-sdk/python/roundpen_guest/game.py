"""A game, as the host sees it."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Self


class BadOption(Exception):
    """Raised by a game's constructor for settings that it cannot play with."""


class IllegalAction(Exception):
    """Raised by `Game.step` for an action that the rules do not allow."""

    def __init__(self, reason: str, *, hidden: bool = False) -> None:
        """`hidden` says that the verdict rests on something the player cannot see."""
        super().__init__(reason)
        self.reason = reason
        self.hidden = hidden


@dataclass(frozen=True)
class Ending:
    """How an episode ended, with one reward for each player."""

    rewards: Sequence[float]
    reason: str = ""


class Game(ABC):
    """A turn-based text game. One object plays many episodes, one at a time."""

    name: str
    rules: str
    players: int = 1
    reward_range: tuple[float, float] = (0.0, 1.0)

    @abstractmethod
    def reset(self, seed: int) -> None:
        """Start an episode. The `random` module has just been seeded with `seed`."""

    def player(self) -> int:
        """Who moves next, counted from 0."""
        return 0

    @abstractmethod
    def observe(self, player: int) -> str:
        """What any player sees now, also after the end. Changes nothing."""

    @abstractmethod
    def step(self, action: str) -> Ending | None:
        """Play an action, or raise `IllegalAction`. None means that play goes on."""

    def legal_actions(self) -> list[str] | None:
        """One spelling of each legal action, or None if the game cannot tell."""
        return None

    def copy(self) -> Self | None:
        """An independent copy, or None. The state of `random` is kept separately."""
        try:
            return copy.deepcopy(self)
        except TypeError:  # It holds a generator, a file or the like.
            return None
