"""Tic-tac-toe with numpy: it wins if it can, blocks if it must, and otherwise plays at random."""

import re

import numpy as np

ACTION = re.compile(r"\[\s*(\d+)\s*\]")
CELLS = np.arange(9).reshape(3, 3)
LINES = np.vstack([CELLS, CELLS.T, CELLS.diagonal(), np.fliplr(CELLS).diagonal()])


def read(board: str) -> np.ndarray:
    """The latest board's cells: 1 for X, -1 for O and 0 for a free one."""
    marks = np.array(re.findall(r"[XO\d]", board.rpartition("Current Board:")[2])[:9])
    return (marks == "X").astype(int) - (marks == "O")


def propose_action(board: str) -> str:
    cells = read(board)
    mine = 1 if cells.sum() < 0 else -1  # O moves first.
    sums = cells[LINES].sum(axis=1) * mine
    for wanted in (2, -2):
        for line in LINES[sums == wanted]:
            return f"[{line[cells[line] == 0][0]}]"
    return f"[{np.random.choice(np.flatnonzero(cells == 0))}]"


def is_legal_action(board: str, action: str) -> bool | np.bool:
    cell = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    return cell is not None and (np.flatnonzero(read(board) == 0) == int(cell[1])).any()
