"""A native game being played, as the native module calls it."""

import contextlib
import os
import random
import threading
from collections.abc import Iterator
from typing import Any

from roundpen_guest import Game, IllegalAction

_NEXT, _OVER, _ILLEGAL = range(3)


class Drawer:
    """Someone who draws from the global `random`, with its state while another does."""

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
        self._caller = self._holder = Drawer()

    def hand_to(self, drawer: Drawer) -> None:
        """Call it with the lock held."""
        if drawer is not self._holder:
            self._holder.state = random.getstate()
            if drawer.state is not None:
                random.setstate(drawer.state)
            self._holder = drawer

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
        self._drawer = Drawer()
        self._slots: dict[int, tuple[Game, tuple[Any, ...]]] = {}

    def __enter__(self) -> None:
        shared_random.lock.acquire()
        shared_random.hand_to(self._drawer)

    def __exit__(self, *_: object) -> None:
        shared_random.lock.release()

    def reset(self, seed: int) -> tuple[int, str]:
        with self:
            self._slots.clear()
            # A replay must owe nothing to a copy, since copies are checked against it.
            self._game = self._original
            random.seed(seed)
            self._game.reset(seed)
            return self._turn()

    def step(self, action: str) -> tuple[int, object, object]:
        with self:
            try:
                ending = self._game.step(action)
            except IllegalAction as illegal:
                return _ILLEGAL, str(illegal.reason), bool(illegal.hidden)
            if ending is None:
                return _NEXT, *self._turn()
            return _OVER, ending.rewards, ending.reason

    def observe(self, player: int) -> str:
        with self:
            return self._game.observe(player)

    def legal_actions(self) -> list[str] | None:
        with self:
            return self._game.legal_actions()

    def save(self, slot: int) -> bool:
        with self:
            saved = None
            # It may hold a lock, a file or the like.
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

    def _turn(self) -> tuple[int, str]:
        player = self._game.player()
        return player, self._game.observe(player)
