"""Applies the table. An object moves to a subclass, so TextArena's classes stay as they are."""

import functools
from collections.abc import Callable
from types import MethodType
from typing import Any

from ..envs import Env
from .table import CORRECTIONS, EVERY_GAME

_ON_STATE = "state."


def _absent(*_args: object, **_kwargs: object) -> None:
    """The original of a method that a game calls and TextArena does not have."""


def _method(replacement: Callable[..., Any], original: Callable[..., Any]) -> Callable[..., Any]:
    def corrected(self: object, *args: object, **kwargs: object) -> Any:
        return replacement(self, MethodType(original, self), *args, **kwargs)

    return corrected


@functools.cache
def _corrected_class(base: type, family: str, *, on_state: bool) -> type:
    methods: dict[str, Any] = {}
    for correction in CORRECTIONS:
        name = correction.method.removeprefix(_ON_STATE)
        if correction.family in (family, EVERY_GAME) and on_state == (name != correction.method):
            original = methods.get(name) or getattr(base, name, _absent)
            methods[name] = _method(correction.replacement, original)
    return type(base.__name__, (base,), methods)


def correct_game(game: Env, family: str) -> None:
    """Call before the game's `reset`."""
    game.__class__ = _corrected_class(game.__class__, family, on_state=False)


def correct_state(state: Env, family: str) -> None:
    """Call after the game's `reset`, which makes the state."""
    state.__class__ = _corrected_class(state.__class__, family, on_state=True)
