"""Faster searches for the games whose `reset` would run out of fuel. The puzzles stay the same."""

import sys
from collections.abc import Iterator
from itertools import islice, product
from typing import Any, TypeAlias

from ..envs import Env
from .verdicts import Original

_Square: TypeAlias = tuple[int, int]
_Digits: TypeAlias = list[list[int]]


def count_sudoku_solutions(
    _game: Env, _count: Original, grid: _Digits, solutions: list[_Digits], limit: int = 2
) -> int:
    solutions.extend(islice(_sudoku_solutions([row.copy() for row in grid]), limit))
    return len(solutions)


def _sudoku_solutions(grid: _Digits) -> Iterator[_Digits]:
    """Fills the cell with the fewest candidates first, where TextArena goes in reading order."""
    # A bit for each digit that a row, a column or a box still lacks.
    lacking = [0b1111111110] * 27
    blanks = []
    for row, column in product(range(9), repeat=2):
        units = (row, 9 + column, 18 + row // 3 * 3 + column // 3)
        for unit in units:
            lacking[unit] &= ~(1 << grid[row][column])
        if not grid[row][column]:
            blanks.append(units)

    def fill(blanks: list[tuple[int, int, int]]) -> Iterator[_Digits]:
        if not blanks:
            yield [row.copy() for row in grid]
            return
        counts = [(lacking[a] & lacking[b] & lacking[c]).bit_count() for a, b, c in blanks]
        others = blanks.copy()
        row, column, box = units = others.pop(counts.index(min(counts)))
        candidates = lacking[row] & lacking[column] & lacking[box]
        for digit in range(1, 10):
            if bit := candidates & 1 << digit:
                grid[row][column - 9] = digit
                for unit in units:
                    lacking[unit] ^= bit
                yield from fill(others)
                for unit in units:
                    lacking[unit] ^= bit

    return fill(blanks)


# Sokoban's numbers for what is on a square, and the bounds of its search.
_WALL, _TARGET, _PULLED_BOX, _BOX, _PLAYER = 0, 2, 3, 4, 5
_MOST_MOVES = 298
_MOST_STATES = 300_000


def build_sokoban_level(_game: Env, reset: Original, *args: object, **kwargs: object) -> Any:
    """The search is a function of a module, so it is replaced for the length of the call."""
    utils: Any = sys.modules["textarena.envs.Sokoban.utils"]
    original, utils.reverse_playing = utils.reverse_playing, _pull_boxes
    try:
        return reset(*args, **kwargs)
    finally:
        utils.reverse_playing = original


def _pull_boxes(room: Any, fixed: Any) -> tuple[Any, int, dict[_Square, _Square]]:
    """Plays backwards from the solved room. Gives the best room, its score and each box's square.

    It meets the states in TextArena's order, but changes one room in place and does no more
    than a look-up for a move that pulls nothing.
    """
    height, width = room.shape
    squares = list(product(range(height), range(width)))
    ground = [int(fixed[square]) for square in squares]
    start = [room[square] for square in squares].index(_PLAYER)
    targets = [at for at, kind in enumerate(ground) if kind == _TARGET]
    exits = {
        at: [(at + by, at - by) for by in (-width, width, -1, 1) if ground[at + by] != _WALL]
        for at, kind in enumerate(ground)
        if kind != _WALL
    }
    # By square: the kind of box there or 0, and if there is one, the target on which it started.
    boxes = bytearray(_BOX if kind == _TARGET else 0 for kind in ground)
    origins = list(range(len(squares)))
    distances = {
        target: [abs(r - squares[target][0]) + abs(c - squares[target][1]) for r, c in squares]
        for target in targets
    }
    # Where the player has stood, for each arrangement of the boxes.
    visits: dict[bytes, set[int]] = {bytes(boxes): set()}
    states = best_score = 0
    best = (start, bytes(boxes), origins.copy())

    def visit(at: int, visited: set[int], moves: int, pulls: int, distance: int) -> None:
        nonlocal states, best_score, best
        if moves > _MOST_MOVES or states >= _MOST_STATES:
            return
        states += 1
        visited.add(at)
        if (
            pulls * distance > best_score
            and ground[at] != _TARGET
            and not any(map(boxes.__getitem__, targets))
        ):
            best_score, best = pulls * distance, (at, bytes(boxes), origins.copy())
        for ahead, behind in exits[at]:
            if boxes[ahead]:
                continue
            if box := boxes[behind]:
                boxes[at], boxes[behind] = _PULLED_BOX, 0
                if (then := visits.get(arrangement := bytes(boxes))) is None:
                    then = visits[arrangement] = set()
                if ahead not in then:
                    origin = origins[at] = origins[behind]
                    gain = distances[origin][at] - distances[origin][behind]
                    visit(ahead, then, moves + 1, pulls + 1, distance + gain)
                    origins[behind] = origin
                boxes[at], boxes[behind] = 0, box
            elif ahead not in visited:
                visit(ahead, visited, moves + 1, pulls, distance)

    visit(start, visits[bytes(boxes)], 0, 0, 0)
    # `visit` refers to itself, so this would otherwise wait for the garbage collector.
    visits.clear()

    player, best_boxes, best_origins = best
    level = fixed.copy()
    level[squares[player]] = _PLAYER
    places = {}
    for at, box in enumerate(best_boxes):
        if box:
            level[squares[at]] = box
            places[squares[best_origins[at]]] = squares[at]
    return level, best_score, dict(sorted(places.items()))
