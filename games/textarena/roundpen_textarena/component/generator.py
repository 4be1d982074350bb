"""The numbers of `numpy.random.default_rng(seed)`, so that Sokoban builds its native levels.

The generator is PCG64 (XSL-RR), seeded through O'Neill's entropy pool, with Lemire's method for
bounded integers.
"""

import itertools
import random
from collections.abc import Callable, Iterator

_MASK_32 = 2**32 - 1
_MASK_64 = 2**64 - 1
_MASK_128 = 2**128 - 1
_POOL_SIZE = 4
_PCG_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


def _fold(value: int) -> int:
    value &= _MASK_32
    return value ^ value >> 16


def _hasher(constant: int, multiplier: int) -> Callable[[int], int]:
    """A hash of 32-bit words that changes with every use."""

    def hash_word(word: int) -> int:
        nonlocal constant
        word ^= constant
        constant = constant * multiplier & _MASK_32
        return _fold(word * constant)

    return hash_word


def _seed_words(seed: int) -> list[int]:
    """Spreads a seed below 2**128 over four 64-bit words."""
    absorb = _hasher(0x43B0D7E5, 0x931E8875)
    pool = [absorb(seed >> 32 * index & _MASK_32) for index in range(_POOL_SIZE)]
    for source, target in itertools.permutations(range(_POOL_SIZE), 2):
        pool[target] = _fold(0xCA01F9DD * pool[target] - 0x4973F715 * absorb(pool[source]))
    emit = _hasher(0x8B51F9DD, 0x58F38DED)
    halves = [emit(word) for word in pool * 2]
    return [low | high << 32 for low, high in zip(halves[::2], halves[1::2], strict=True)]


def _draws(seed: int) -> Iterator[int]:
    """Uniform 32-bit numbers: the low and then the high half of each output."""
    start_high, start_low, stream_high, stream_low = _seed_words(seed)
    increment = (stream_high << 64 | stream_low) << 1 | 1
    state = (increment + (start_high << 64 | start_low)) * _PCG_MULTIPLIER + increment
    while True:
        state = (state * _PCG_MULTIPLIER + increment) & _MASK_128
        mixed, rotation = (state >> 64 ^ state) & _MASK_64, state >> 122
        output = (mixed >> rotation | mixed << 64 - rotation) & _MASK_64
        yield output & _MASK_32
        yield output >> 32


class Generator:
    """As much of `numpy.random.Generator` as Sokoban uses."""

    def __init__(self, seed: int | None = None) -> None:
        self._draws = _draws(random.getrandbits(64) if seed is None else seed)

    def integers(self, count: int) -> int:
        """One of `range(count)`, for a count below 2**32."""
        if count == 1:
            return 0
        biased_below = 2**32 % count
        products = (draw * count for draw in self._draws)
        return next(product >> 32 for product in products if product & _MASK_32 >= biased_below)
