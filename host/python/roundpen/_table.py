"""A native game being played, as the native module calls it."""

import contextlib
import os
import random
import threading
from collections.abc import Iterator
from typing import Any

from roundpen_guest import Game, IllegalAction

_NEXT, _OVER, _ILLEGAL = range(3)


class RngOwner:
    """A user of the global `random`. It keeps its state here while another one draws."""

    def __init__(self) -> None:
        self.state: tuple[Any, ...] | None = None


class _SharedRandom:
    """TextArena's games seed the global `random` and draw from it, so they take turns with it.

    The state is swapped only when the turn passes, since that takes as long as a small step.
    """

    def __init__(self) -> None:
        self.start_over()

    def start_over(self) -> None:
        self.lock = threading.RLock()
        self._caller = self._holder = RngOwner()

    def hand_to(self, owner: RngOwner) -> None:
        """Call it with the lock held."""
        if owner is not self._holder:
            self._holder.state = random.getstate()
            if owner.state is not None:
                random.setstate(owner.state)
            self._holder = owner

    def give_back(self) -> None:
        """The caller gets its own state again."""
        # After Ctrl-C, a step that never returns may still hold the lock.
        if self._holder is not self._caller and self.lock.acquire(timeout=1):
            self.hand_to(self._caller)
            self.lock.release()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Gives the caller's state back in the end."""
        try:
            yield
        finally:
            self.give_back()


shared_random = _SharedRandom()
os.register_at_fork(after_in_child=shared_random.start_over)


class Table:
    def __init__(self, game: Game, copyable: bool) -> None:
        self._original = self._game = game
        self._copyable = copyable
        self._owner = RngOwner()
        self._slots: dict[int, tuple[Game, tuple[Any, ...]]] = {}

    def __enter__(self) -> None:
        shared_random.lock.acquire()
        shared_random.hand_to(self._owner)

    def __exit__(self, *_: object) -> None:
        shared_random.lock.release()

    def reset(self, seed: int) -> tuple[int, str]:
        with self:
            self._slots.clear()
            # Copies are checked against a replay, so an episode starts from the original game.
            self._game = self._original
            random.seed(seed)
            self._game.reset(seed)
            player = self._game.player()
            return player, self._game.observe(player)

    def step(self, action: str) -> tuple[int, object, object]:
        # Spelled out, since `with self` would add a twentieth to a light step.
        with shared_random.lock:
            shared_random.hand_to(self._owner)
            game = self._game
            try:
                ending = game.step(action)
            except IllegalAction as illegal:
                return _ILLEGAL, str(illegal.reason), bool(illegal.hidden)
            if ending is None:
                player = game.player()
                return _NEXT, player, game.observe(player)
            return _OVER, ending.rewards, ending.reason

    def observe(self, player: int) -> str:
        with self:
            return self._game.observe(player)

    def legal_actions(self) -> list[str] | None:
        with self:
            return self._game.legal_actions()

    def sample_action(self, seed: int) -> str | None:
        with self:
            sample = getattr(self._game, "sample_action", None)
            return None if sample is None else sample(seed)

    def rewards_so_far(self) -> list[float] | None:
        with self:
            so_far = getattr(self._game, "rewards_so_far", None)
            return None if so_far is None else so_far()

    def save(self, slot: int) -> bool:
        with self:
            saved = None
            # A game that holds a lock or a file cannot be copied.
            with contextlib.suppress(TypeError):
                saved = self._game.copy() if self._copyable else None
            if saved is not None:
                self._slots[slot] = saved, random.getstate()
            return saved is not None

    def restore(self, slot: int) -> None:
        with self:
            saved, state = self._slots[slot]
            game = saved.copy()
            if game is None:
                raise TypeError("the game cannot be copied, as it could before")
            self._game = game
            random.setstate(state)
