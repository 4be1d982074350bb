"""A verifier for `textarena:Chopsticks-v0-train`."""

import random
import re

HANDS = re.compile(r"Player \d: \[(\d+), (\d+)\]")
ACTION = re.compile(r"\[(attack|split) (\d{1,9}) (\d{1,9})\]")


def read_hands(board: str) -> list[list[int]]:
    """Mine, then my opponent's."""
    hands = [[int(left), int(right)] for left, right in HANDS.findall(board)[-2:]]
    return hands if "You are Player 0" in board else hands[::-1]


def propose_action(board: str) -> str:
    mine, theirs = read_hands(board)
    attacks = [f"[attack {m} {o}]" for m in (0, 1) for o in (0, 1) if mine[m] and theirs[o]]
    total = sum(mine)
    splits = [f"[split {left} {total - left}]" for left in range(total + 1) if left != mine[0]]
    return random.choice(attacks + splits)


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    (mine, theirs), first, second = read_hands(board), int(move[2]), int(move[3])
    if move[1] == "split":
        return first + second == sum(mine) and [first, second] != mine
    if first > 1 or second > 1:
        return False
    return mine[first] > 0 and theirs[second] > 0
