"""A verifier for `textarena:PegJump-v0-train`."""

import random
import re

HOLE = re.compile(r"(\d+)([●○])")
ACTION = re.compile(r"\[(\d{1,2}) (\d{1,2})\]")
# TextArena's own lines, some of which are not straight.
LINES = [
    *[(1, 2, 4), (1, 3, 6), (2, 4, 7), (2, 5, 9), (3, 5, 8), (3, 6, 10), (4, 5, 6)],
    *[(4, 7, 11), (4, 8, 13), (5, 8, 12), (5, 9, 14), (6, 9, 13), (6, 10, 15), (7, 8, 9)],
    *[(7, 11, 13), (8, 9, 10), (8, 12, 14), (9, 12, 13), (9, 13, 15)],
]
OVER = {(a, c): b for a, b, c in LINES} | {(c, a): b for a, b, c in LINES}


def read_pegs(board: str) -> set[int]:
    holes = HOLE.findall(board, board.rindex("Pegs left:"))
    return {int(hole) for hole, mark in holes if mark == "●"}


def propose_action(board: str) -> str:
    pegs = read_pegs(board)
    jumps = [(a, c) for (a, c), b in OVER.items() if a in pegs and b in pegs and c not in pegs]
    return "[{} {}]".format(*random.choice(jumps))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.fullmatch(action)
    if move is None:
        return False
    start, end = int(move[1]), int(move[2])
    if (start, end) not in OVER:
        return False
    pegs = read_pegs(board)
    return start in pegs and OVER[start, end] in pegs and end not in pegs
