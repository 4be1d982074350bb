"""A verifier for `textarena:ColonelBlotto-v0-train`."""

import random
import re

UNITS = re.compile(r"Units to allocate: (\d+)")
FIELDS = re.compile(r"Available fields: (.*)")
ACTION = re.compile(r"\[([A-Z]\d{1,9}(?: [A-Z]\d{1,9})*)\]")


def read_rules(board: str) -> tuple[list[str], int]:
    """The fields, and the units to share among them."""
    return FIELDS.findall(board)[-1].split(", "), int(UNITS.findall(board)[-1])


def propose_action(board: str) -> str:
    fields, units = read_rules(board)
    draws = random.choices(fields, k=units)
    return "[" + " ".join(f"{field}{draws.count(field)}" for field in fields) + "]"


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.fullmatch(action)
    if move is None:
        return False
    fields, units = read_rules(board)
    allocation: dict[str, int] = {}
    for word in move[1].split():
        field, count = word[0], int(word[1:])
        if field not in fields or field in allocation:
            return False
        if count < 0 or count > units:
            return False
        allocation[field] = count
    return sum(allocation.values()) == units
