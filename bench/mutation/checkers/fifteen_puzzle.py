"""A verifier for `textarena:FifteenPuzzle-v0-train`."""

import random
import re

ACTION = re.compile(r"\[(\w+)\]")
# Where the tile that moves lies from the gap.
TILE = {"up": (1, 0), "down": (-1, 0), "left": (0, 1), "right": (0, -1)}


def read_gap(board: str) -> tuple[int, int]:
    return divmod(board.rpartition("Current Board:")[2].split().index("__"), 4)


def legal_actions(board: str) -> list[str]:
    row, column = read_gap(board)
    blocked = {"up": row == 3, "down": row == 0, "left": column == 3, "right": column == 0}
    return [f"[{word}]" for word in blocked if not blocked[word]]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None or move[1].lower() not in TILE:
        return False
    (row, column), (down, right) = read_gap(board), TILE[move[1].lower()]
    return 0 <= row + down < 4 and 0 <= column + right < 4
