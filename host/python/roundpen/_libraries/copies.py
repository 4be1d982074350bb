"""Copies of Gymnasium's and PettingZoo's environments."""

import copy
import pickle
from collections.abc import Callable
from typing import Any

from gymnasium import spaces
from gymnasium.utils import EzPickle

# What `deepcopy` raises for an object that holds a lock, a window or a handle of C's.
_UNCOPYABLE = (TypeError, ValueError, NotImplementedError, pickle.PicklingError)


def clone(env: Any) -> Any | None:
    """The environment in its present state, or None if that cannot be copied.

    `deepcopy` alone would call the constructor of an `EzPickle` again, and so lose the episode.
    """
    stack = _environments_in(env)
    memo = {id(it): it for layer in stack for it in _constants(layer)}
    rebuilt = [layer for layer in stack if isinstance(layer, EzPickle)]
    try:
        memo.update({id(layer): object.__new__(type(layer)) for layer in rebuilt})
        for layer in rebuilt:
            vars(memo[id(layer)]).update(copy.deepcopy(vars(layer), memo))
        return copy.deepcopy(env, memo)
    except _UNCOPYABLE:
        return None


def copier(env: Any) -> Callable[[], Any]:
    """Makes environments like this one as it is now, whatever its owner does with it later."""
    if (pristine := clone(env)) is not None:
        return lambda: clone(pristine)
    try:
        pristine = copy.deepcopy(env)
    except _UNCOPYABLE as error:
        message = f"the environment cannot be copied ({error}), so pass a callable that makes it"
        raise TypeError(message) from None
    return lambda: copy.deepcopy(pristine)


def _environments_in(env: Any) -> list[Any]:
    """It, and those that it wraps or holds as attributes, however deeply."""
    found = [env]
    for outer in found:
        inner = (it for it in vars(outer).values() if hasattr(type(it), "unwrapped"))
        found.extend(it for it in inner if not any(it is known for known in found))
    return found


def _constants(layer: Any) -> list[object]:
    """What no step changes, and would take most of a copy's time."""
    own = vars(layer)
    found = [own.get("spec"), own.get("_cached_spec")]
    if type(layer).__module__.startswith("gymnasium.envs.toy_text."):
        found.append(own.get("P"))  # The table of all transitions.
    for name, value in own.items():
        if name.endswith(("_space", "_spaces")):
            candidates = value.values() if isinstance(value, dict) else [value]
            found += [it for it in candidates if _is_unused_space(it)]
    return found


def _is_unused_space(value: object) -> bool:
    """A space that has been seeded or sampled holds a generator, which is state."""
    return isinstance(value, spaces.Space) and vars(value).get("_np_random") is None
