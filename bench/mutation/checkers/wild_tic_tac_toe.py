"""A verifier for `textarena:WildTicTacToe-v0-train`."""

import random
import re

CELL = re.compile(r"\w")
ACTION = re.compile(r"\[([A-Z]) (\d{1,9})\]")


def read_cells(board: str) -> list[str]:
    return CELL.findall(board.rpartition("Current Board:")[2])[:9]


def legal_actions(board: str) -> list[str]:
    return [f"[{mark} {cell}]" for cell in read_cells(board) if cell.isdigit() for mark in "XO"]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None or move[1] not in ("X", "O"):
        return False
    cell = int(move[2])
    return cell <= 8 and read_cells(board)[cell] not in ("X", "O")
