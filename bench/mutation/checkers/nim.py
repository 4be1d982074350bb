"""A verifier for `textarena:Nim-v0-large-train`."""

import random
import re

PILE = re.compile(r"pile \d+: (\d+)")
ACTION = re.compile(r"\[(\d{1,9}) (\d{1,9})\]")


def read_piles(board: str) -> list[int]:
    return [int(size) for size in PILE.findall(board, board.rindex("Current Pile:"))]


def propose_action(board: str) -> str:
    pile, size = random.choice([(at, size) for at, size in enumerate(read_piles(board)) if size])
    return f"[{pile} {random.randint(1, size)}]"


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    piles, pile, quantity = read_piles(board), int(move[1]), int(move[2])
    if pile < 0 or pile >= len(piles):
        return False
    return quantity >= 1 and quantity <= piles[pile]
