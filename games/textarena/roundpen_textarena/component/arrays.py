"""Stands in for `numpy`, as far as Sokoban and IteratedStagHunt use it and no further."""

import builtins
import functools
import operator
import random as _random
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, Self

from .generator import Generator


class Vector(list[int]):
    """A one-dimensional array of integers."""

    __slots__ = ()

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def copy(self) -> "Vector":
        return Vector(self)

    def __deepcopy__(self, _memo: object) -> "Vector":
        return self.copy()

    def __add__(self, other: Iterable[int]) -> "Vector":  # type: ignore[override]
        return Vector(map(operator.add, self, other))

    __radd__ = __add__

    def __sub__(self, other: Sequence[int] | int) -> "Vector":
        return Vector(map(operator.sub, self, [other] * len(self) if type(other) is int else other))  # type: ignore[arg-type]


@functools.cache
def _test_for(value: int) -> bytes:
    """A table for `translate` that turns `value` into 1 and all else into 0."""
    return bytes(cell == value for cell in range(256))


class Grid:
    """A two-dimensional array of numbers from 0 to 255, stored row by row."""

    __slots__ = ("cells", "shape")

    def __init__(self, shape: tuple[int, int], cells: bytearray) -> None:
        self.shape = shape
        self.cells = cells

    def copy(self) -> "Grid":
        return Grid(self.shape, self.cells.copy())

    def __deepcopy__(self, _memo: object) -> "Grid":
        return self.copy()

    def __buffer__(self, _flags: int) -> memoryview:
        """Sokoban tells the positions it has searched apart with `marshal.dumps`."""
        return memoryview(self.cells)

    def __iter__(self) -> Iterator[bytearray]:
        width = self.shape[1]
        return (self.cells[start : start + width] for start in range(0, len(self.cells), width))

    def __eq__(self, value: int) -> "Grid":  # type: ignore[override]
        return Grid(self.shape, self.cells.translate(_test_for(value)))

    def __gt__(self, value: int) -> "Grid":
        return Grid(self.shape, bytearray(cell > value for cell in self.cells))

    def __or__(self, other: "Grid") -> "Grid":
        return Grid(self.shape, bytearray(map(operator.or_, self.cells, other.cells)))

    def __getitem__(self, key: tuple[Any, Any]) -> Any:
        row, column = key
        if type(row) is int:
            return self.cells[row * self.shape[1] + column]
        return _Block(self.cells[offset] for offset in self._offsets(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is tuple and type(key[0]) is int:
            self.cells[key[0] * self.shape[1] + key[1]] = value
            return
        for index, offset in enumerate(self._offsets(key)):
            self.cells[offset] = value[index] if isinstance(value, _Block) else value

    def _offsets(self, key: Any) -> list[int]:
        """The cells picked by a mask, or by a slice or a list for each axis."""
        if isinstance(key, Grid):
            return [offset for offset, picked in enumerate(key.cells) if picked]
        rows, columns = (
            range(length)[axis] if isinstance(axis, slice) else axis
            for axis, length in zip(key, self.shape, strict=True)
        )
        return [row * self.shape[1] + column for row in rows for column in columns]


class _Block(list[int]):
    """A rectangle cut from a grid, row by row."""

    def __iadd__(self, rows: Iterable[Iterable[int]]) -> Self:  # type: ignore[override, misc]
        self[:] = map(operator.add, self, (cell for row in rows for cell in row))
        return self


ndarray = Grid
array = Vector
copy = Grid.copy
# The native game leaves numpy's global generator unseeded. Here it follows the episode's seed.
random = SimpleNamespace(default_rng=Generator, randint=_random.randrange)


def zeros(shape: tuple[int, int], dtype: type[int]) -> Grid:
    height, width = shape
    return Grid((height, width), bytearray(height * width))


def where(mask: Grid) -> tuple[Vector, Vector]:
    rows, columns = Vector(), Vector()
    find, width = mask.cells.find, mask.shape[1]
    offset = find(1)
    while offset >= 0:
        rows.append(offset // width)
        columns.append(offset % width)
        offset = find(1, offset + 1)
    return rows, columns


def argwhere(mask: Grid) -> list[Vector]:
    return [Vector(position) for position in zip(*where(mask), strict=True)]


def sum(values: Grid | Vector) -> int:
    return builtins.sum(values.cells if isinstance(values, Grid) else values)


def abs(values: Vector) -> Vector:
    return Vector(map(builtins.abs, values))
