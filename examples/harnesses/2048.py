"""Plays a random move that changes the board in `2048` or in any `textarena:2048-v0`."""

import random
import re
from itertools import pairwise

ACTIONS = ["[Up]", "[Down]", "[Left]", "[Right]"]
DIRECTIONS = {"up": 0, "w": 0, "down": 1, "s": 1, "left": 2, "a": 2, "right": 3, "d": 3}
ROW = re.compile(r"\|(.*)\|")
BRACKETED = re.compile(r"\[([^\[\]]*)\]")
WORD = re.compile(r"\w+")


def read(board: str) -> list[list[str]]:
    """The latest board's tiles. Equal ones are spelled alike, so their values are never needed."""
    return [row.split() for row in ROW.findall(board, board.rindex("Score:"))]


def can_slide(rows: list[list[str]], direction: int) -> bool:
    """Whether some tile has a gap or its equal on that side."""
    for line in zip(*rows, strict=True) if direction < 2 else rows:
        for onto, tile in pairwise(reversed(line) if direction % 2 else line):
            if tile != "." and (onto == "." or onto == tile):
                return True
    return False


def legal_actions(board: str) -> list[str]:
    rows = read(board)
    return [action for direction, action in enumerate(ACTIONS) if can_slide(rows, direction)]


def propose_action(board: str) -> str:
    rows, directions = read(board), [0, 1, 2, 3]
    random.shuffle(directions)
    return next(ACTIONS[direction] for direction in directions if can_slide(rows, direction))


def is_legal_action(board: str, action: str) -> bool:
    """The last direction in brackets counts. A text with no bracket counts as bracketed."""
    parts = BRACKETED.findall(action) if "[" in action or "]" in action else [action]
    for word in reversed(WORD.findall(" ".join(parts))):
        if (direction := DIRECTIONS.get(word.lower())) is not None:
            return can_slide(read(board), direction)
    return False
