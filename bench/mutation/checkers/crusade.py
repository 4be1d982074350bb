"""A verifier for `textarena:Crusade-v0-train`."""

import random
import re

ROW = re.compile(r"^\d \| (.*)$", re.MULTILINE)
ACTION = re.compile(r"\[([a-z])(\d) ([a-z])(\d)\]")
JUMPS = [(2, 1), (2, -1), (-2, 1), (-2, -1), (1, 2), (1, -2), (-1, 2), (-1, -2)]


def read_mine(board: str) -> list[tuple[int, int]]:
    """The file and rank of each of my pieces, from 0."""
    me = "W" if "You are Player 0" in board else "B"
    rows = enumerate(reversed(ROW.findall(board)))
    return [(f, r) for r, row in rows for f, piece in enumerate(row.split()) if piece == me]


def legal_actions(board: str) -> list[str]:
    mine = read_mine(board)
    return [
        f"[{chr(97 + f)}{r + 1} {chr(97 + f + df)}{r + dr + 1}]"
        for f, r in mine
        for df, dr in JUMPS
        if 0 <= f + df < 8 and 0 <= r + dr < 8 and (f + df, r + dr) not in mine
    ]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    start = ord(move[1]) - ord("a"), int(move[2]) - 1
    end = ord(move[3]) - ord("a"), int(move[4]) - 1
    if min(end) < 0 or max(end) > 7:
        return False
    mine = read_mine(board)
    return start in mine and end not in mine and (end[0] - start[0], end[1] - start[1]) in JUMPS
