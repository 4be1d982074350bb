"""The generators behind the functions of `random` and of numpy, whose use the host cannot see."""

import random
from collections.abc import Callable
from typing import Any, Protocol


class Generator(Protocol):
    times_read: int
    """How often a script has copied the state."""

    def seed(self, seed: int) -> None: ...
    def state(self) -> Any: ...
    def restore(self, saved: Any) -> None: ...


# Taken now, since a script may replace them.
_seed, _state, _restore = random.seed, random.getstate, random.setstate
_GENERATOR = vars(random)["_inst"]
_times_read = 0
_others: list[Generator] = []
include = _others.append


def seed(seed: int) -> None:
    _seed(seed)
    for other in _others:
        other.seed(seed)


def state() -> Any:
    return _state(), [other.state() for other in _others]


def restore(saved: Any) -> None:
    _restore(saved[0])
    for other, its_own in zip(_others, saved[1], strict=True):
        other.restore(its_own)


def _getstate() -> Any:
    global _times_read
    _times_read += 1
    return _state()


def watch() -> Callable[[], bool]:
    """Return a function that tells whether a generator has been used since."""

    def marks() -> object:
        return _times_read, [other.times_read for other in _others], state()

    before = marks()
    return lambda: marks() != before


# A draw changes the state. A copy of the state does not, so it is counted.
vars(random)["getstate"] = _GENERATOR.getstate = _getstate
