"""A verifier for `textarena:SimpleTak-v0-train`."""

import random
import re

CELL = re.compile(r"\| +(\w+) ")
ACTION = re.compile(r"\[(\d{1,9})\]")


def read_cells(board: str) -> list[str]:
    return CELL.findall(board, board.rindex("Current Board:"))


def legal_actions(board: str) -> list[str]:
    return [f"[{cell}]" for cell in read_cells(board) if cell.isdigit()]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    cells, cell = read_cells(board), int(move[1])
    return 0 <= cell < len(cells) and cells[cell] not in ("O", "X")
