"""A verifier for `textarena:KuhnPoker-v0-train`."""

import random
import re

MOVE = re.compile(r"submitted move: '\[(\w+)\]'")
ACTION = re.compile(r"\[(\w+)\]")


def faces_bet(board: str) -> bool:
    moves = MOVE.findall(board, board.rindex("### Starting round"))
    return len(moves) > 0 and moves[-1] == "bet"


def legal_actions(board: str) -> list[str]:
    return ["[call]", "[fold]"] if faces_bet(board) else ["[check]", "[bet]"]


def propose_action(board: str) -> str:
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    word = move[1].lower()
    if word in ("call", "fold"):
        return faces_bet(board)
    return word in ("check", "bet") and not faces_bet(board)
