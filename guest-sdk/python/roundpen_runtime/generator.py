"""The generator behind the functions of `random`, whose use the host cannot see."""

import random
from collections.abc import Callable
from typing import Any

# Taken now, since a script may replace them.
seed = random.seed
_state = random.getstate
_GENERATOR = vars(random)["_inst"]
_times_read = 0


def _getstate() -> Any:
    global _times_read
    _times_read += 1
    return _state()


def watch() -> Callable[[], bool]:
    """Return a function that tells whether the generator has been used since."""
    before = _times_read, _state()
    return lambda: (_times_read, _state()) != before


# A draw changes the state. A copy of the state does not, so it is counted.
vars(random)["getstate"] = _GENERATOR.getstate = _getstate
