"""Plays a random free cell in `tic-tac-toe` or in `textarena:TicTacToe-v0`."""

import random
import re

ACTION = re.compile(r"\[\s*(\d+)\s*\]")


def free_cells(board: str) -> list[int]:
    """A free cell shows its number, and the latest board comes last."""
    grid = board[board.rindex("Current Board:") :][:75]
    return [int(character) for character in grid if character.isdigit()]


def legal_actions(board: str) -> list[str]:
    return [f"[{cell}]" for cell in free_cells(board)]


def propose_action(board: str) -> str:
    return f"[{random.choice(free_cells(board))}]"


def is_legal_action(board: str, action: str) -> bool:
    cell = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    return cell is not None and int(cell[1]) in free_cells(board)
