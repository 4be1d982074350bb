"""Applies the table to one game, leaving TextArena's classes as they are.

The replacements are attributes of the instance. Moving it to a subclass instead would cost
CPython its fast attribute access, and Othello a fifth of its speed.
"""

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
def _corrected_methods(owner: type, family: str, on_state: bool) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for correction in CORRECTIONS:
        name = correction.method.removeprefix(_ON_STATE)
        if correction.family in (family, EVERY_GAME) and on_state == (name != correction.method):
            original = methods.get(name) or getattr(owner, name, _absent)
            methods[name] = _method(correction.replacement, original)
    return methods


def _override(target: Env, family: str, *, on_state: bool) -> None:
    for name, method in _corrected_methods(target.__class__, family, on_state).items():
        setattr(target, name, MethodType(method, target))


def correct_game(game: Env, family: str) -> None:
    """Call before the game's `reset`."""
    _override(game, family, on_state=False)


def correct_state(state: Env, family: str) -> None:
    """Call after the game's `reset`, which makes the state."""
    _override(state, family, on_state=True)
