"""Actions as JSON text, for Gymnasium's spaces, which PettingZoo uses too."""

import copy
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from roundpen_guest import BadOption, IllegalAction

from .game import read_json, to_json

# A larger space is sampled and not listed, unless it has a mask.
_MOST_LISTED = 4096
_CHARACTERS_PER_VALUE = 64
_ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)


class Actions:
    """One action space. `mask` is the legal values of a `Discrete` one, or None for all."""

    def __init__(self, space: Any) -> None:
        self.space = space
        self.is_discrete = isinstance(space, spaces.Discrete)
        self._longest = 1024 + _CHARACTERS_PER_VALUE * _size(space)
        values = _values(space)
        self._listed = None if values is None else [to_json(it) for it in values]
        # Spares most steps the parser. Unlike arrays, these cannot be changed by the library.
        known = self._listed or [] if self.is_discrete else []
        self._known = {text: _convert(space, int(text), "") for text in known}

    def read(self, text: str, mask: Sequence[int] | None) -> Any:
        """The action in the space's own type. Raises `IllegalAction`."""
        action = self._known.get(text)
        if action is None:
            action = _convert(self.space, read_json(text, self._longest), "The action")
        if mask is not None and int(action) not in mask:
            raise IllegalAction(f"The action {action} is not in legal_actions.")
        return action

    def listed(self, mask: Sequence[int] | None) -> list[str] | None:
        return self._listed if mask is None else [str(it) for it in mask]

    def sample(self, seed: int, mask: Sequence[int] | None) -> str:
        if mask is not None:
            return str(np.random.default_rng(seed).choice(mask))
        # The environment may draw from its own space, which must not be reseeded.
        space = copy.deepcopy(self.space)
        space.seed(seed)
        return to_json(space.sample())


def _parts(space: Any) -> list[Any]:
    return list(space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces)


def _size(space: Any) -> int:
    """How many numbers or characters an action holds, at most."""
    if isinstance(space, (spaces.Discrete, *_ARRAYS)):
        return math.prod(space.shape or ())
    if isinstance(space, spaces.Text):
        return int(space.max_length)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return sum(_size(part) + 1 for part in _parts(space))
    raise BadOption(
        f"actions cannot be checked against a {type(space).__name__} space, only against "
        "Discrete, Box, MultiDiscrete, MultiBinary and Text, and Tuple and Dict of these"
    )


def _bounds(space: Any) -> tuple[Any, Any]:
    """The lowest and the highest array of a space."""
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + (space.nvec - 1)
    return np.zeros(space.shape, space.dtype), np.ones(space.shape, space.dtype)


def _values(space: Any) -> Sequence[Any] | None:
    """All actions, if they are few."""
    if isinstance(space, spaces.Discrete):
        values = range(int(space.start), int(space.start) + int(space.n))
        return values if len(values) <= _MOST_LISTED else None
    if isinstance(space, _ARRAYS) and space.dtype.kind in "iu":
        low, high = _bounds(space)
        ranges = (range(int(a), int(b) + 1) for a, b in zip(low.flat, high.flat, strict=True))
        rows = _product(it[: _MOST_LISTED + 1] for it in ranges)
        return rows and [np.reshape(row, space.shape) for row in rows]
    if isinstance(space, spaces.Tuple):
        return _product(map(_values, _parts(space)))
    if isinstance(space, spaces.Dict):
        rows = _product(map(_values, _parts(space)))
        return rows and [dict(zip(space.spaces, row, strict=True)) for row in rows]
    return None


def _product(factors: Iterable[Sequence[Any] | None]) -> list[Any] | None:
    kept, count = [], 1
    for factor in factors:
        if factor is None or (count := count * len(factor)) > _MOST_LISTED:
            return None
        kept.append(factor)
    return list(itertools.product(*kept))


def _convert(space: Any, value: Any, what: str) -> Any:
    """Stricter than the spaces' own `contains`, which takes `true` for 1 and casts 1.5 to 1."""
    if isinstance(space, spaces.Discrete):
        low, high = int(space.start), int(space.start) + int(space.n) - 1
        if type(value) is int and low <= value <= high:
            return np.dtype(space.dtype).type(value)
        wanted = f"a whole number from {low} to {high}"
    elif isinstance(space, _ARRAYS):
        return _convert_array(space, value, what)
    elif isinstance(space, spaces.Text):
        if type(value) is str and space.contains(value):
            return value
        wanted = f"a JSON string within {space}"
    elif isinstance(space, spaces.Tuple):
        if type(value) is list and len(value) == len(space.spaces):
            pairs = enumerate(zip(space.spaces, value, strict=True))
            return tuple(_convert(part, it, f"{what}'s item {at}") for at, (part, it) in pairs)
        wanted = f"a list of length {len(space.spaces)}"
    else:
        if type(value) is dict and value.keys() == space.spaces.keys():
            fields = space.spaces.items()
            return {key: _convert(part, value[key], f"{what}'s {key}") for key, part in fields}
        wanted = f"an object with the keys {to_json(list(space.spaces))}"
    raise IllegalAction(f"{what} must be {wanted}.")


def _convert_array(space: Any, value: Any, what: str) -> Any:
    kinds = {"f": ((int, float), "number"), "b": ((bool,), "boolean")}
    types, noun = kinds.get(space.dtype.kind, ((int,), "whole number"))
    if not _has_shape(value, space.shape, types):
        lists = "".join(f"{'lists' if at else 'list'} of {n} " for at, n in enumerate(space.shape))
        plural = "s" if space.shape and space.shape[-1] != 1 else ""
        raise IllegalAction(f"{what} must be a {lists}{noun}{plural}.")
    low, high = _bounds(space)
    if space.dtype.kind == "f":
        # The cast comes first, so that 0.4 is within a bound of 0.4 in 32 bits.
        with np.errstate(over="ignore"):
            array = np.array(_as_floats(value), space.dtype)
        fits = np.isfinite(array).all() and ((low <= array) & (array <= high)).all()
    else:
        # The cast comes last, since some versions of numpy wrap a number that is too large.
        array = np.array(value, object)
        fits = np.all((low.astype(object) <= array) & (array <= high.astype(object)))
    if not fits:
        raise IllegalAction(f"{what} must be finite and lie between {low} and {high}.")
    return array.astype(space.dtype, copy=False)


def _has_shape(value: Any, shape: Sequence[int], types: tuple[type, ...]) -> bool:
    if not shape:
        return type(value) in types
    fits = type(value) is list and len(value) == shape[0]
    return fits and all(_has_shape(item, shape[1:], types) for item in value)


def _as_floats(value: Any) -> Any:
    if type(value) is list:
        return [_as_floats(item) for item in value]
    try:
        return float(value)
    except OverflowError:
        return math.inf
