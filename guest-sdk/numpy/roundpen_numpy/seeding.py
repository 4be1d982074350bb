"""Has numpy's randomness follow the episode's seed."""

import functools
from typing import Any

import numpy
from numpy.random import bit_generator, mtrand

# Taken now, since a script may replace them.
_seed, _get_state, _set_state = mtrand.seed, mtrand.get_state, mtrand.set_state
# Arbitrary, so that no script's own `seed` leaves the state as it was.
_BEFORE_ANY_EPISODE = 0x9E37_79B9_7F4A_7C15


class GlobalState:
    """The generator behind the functions of `numpy.random`, and the entropy for unseeded ones."""

    def __init__(self) -> None:
        self.times_read = 0
        self.seed(_BEFORE_ANY_EPISODE)
        vars(bit_generator)["randbits"] = self._entropy

        @functools.wraps(_get_state)
        def get_state(legacy: bool = True) -> Any:
            self.times_read += 1
            return _get_state(legacy)

        vars(numpy.random)["get_state"] = vars(mtrand)["get_state"] = get_state

    def seed(self, seed: int) -> None:
        self._episode, self._seeds_given = seed, 0
        _seed(seed if seed < 1 << 32 else divmod(seed, 1 << 32))

    def state(self) -> Any:
        state = _get_state(False)
        # Unlike an array, a list can be compared with `==`.
        state["state"] = {key: numpy.asarray(it).tolist() for key, it in state["state"].items()}
        return self._episode, self._seeds_given, mtrand.get_bit_generator(), state

    def restore(self, saved: Any) -> None:
        self._episode, self._seeds_given, generator, state = saved
        mtrand.set_bit_generator(generator)
        _set_state(state)

    def _entropy(self, _bits: int) -> int:
        """`SeedSequence` hashes this, so it need only differ from each one before."""
        self._seeds_given += 1
        return self._seeds_given << 64 | self._episode
