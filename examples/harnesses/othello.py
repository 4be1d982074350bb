"""Plays a random legal move in `othello` or in any `textarena:Othello-v0`."""

import random
import re

COLOUR = re.compile(r"playing \w+ \(([BW])\)")
ROW = re.compile(r"^\s*\d+\|(.*)\|\s*$", re.MULTILINE)
ACTION = re.compile(r"\[\s*(\d+)\s*,?\s*(\d+)\s*\]")
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def read(board: str) -> tuple[str, list[str]]:
    """My colour, and the rows of the latest board."""
    rows = ROW.findall(board.rpartition("Game Board:")[2])
    return COLOUR.findall(board)[0], [row.replace("|", "") for row in rows]


def turns_discs(rows: list[str], me: str, row: int, column: int) -> bool:
    size = len(rows)
    if row >= size or column >= size or rows[row][column] != ".":
        return False
    for down, right in DIRECTIONS:
        r, c, passed = row + down, column + right, 0
        while 0 <= r < size and 0 <= c < size and rows[r][c] != ".":
            if rows[r][c] == me:
                if passed:
                    return True
                break
            r, c, passed = r + down, c + right, passed + 1
    return False


def legal_actions(board: str) -> list[str]:
    me, rows = read(board)
    squares = range(len(rows))
    return [f"[{r}, {c}]" for r in squares for c in squares if turns_discs(rows, me, r, c)]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board) or ["[pass]"])


def is_legal_action(board: str, action: str) -> bool:
    me, rows = read(board)
    square = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    if square and turns_discs(rows, me, int(square[1]), int(square[2])):
        return True
    # TextArena asks a blocked player to move, and takes any text as a pass.
    return not legal_actions(board)
