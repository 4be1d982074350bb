"""Opens a random covered cell in `minesweeper` or in any `textarena:Minesweeper-v0`."""

import random
import re

ACTION = re.compile(r"\[(\d+)\s(\d+)\]", re.ASCII)


def read(board: str) -> list[str]:
    """The latest board, one character a cell. Its rows read ` 3  .  1  0 `."""
    lines = board[board.rindex("\n 0 ") + 1 : board.rindex(" \n")].split("\n")
    return [line[4::3] for line in lines]


def number(digits: str) -> int:
    """Three digits are already off the board, and `int` raises on thousands of them."""
    return int(digits.lstrip("0")[:3] or "0")


def legal_actions(board: str) -> list[str]:
    rows = enumerate(read(board))
    return [f"[{r} {c}]" for r, row in rows for c, cell in enumerate(row) if cell == "."]


def propose_action(board: str) -> str:
    rows = read(board)
    # The mines stay covered, so a few draws find a cell.
    while True:
        row, column = random.randrange(len(rows)), random.randrange(len(rows[0]))
        if rows[row][column] == ".":
            return f"[{row} {column}]"


def is_legal_action(board: str, action: str) -> bool:
    square = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    if square is None:
        return False
    rows, row, column = read(board), number(square[1]), number(square[2])
    return row < len(rows) and column < len(rows[row]) and rows[row][column] == "."
