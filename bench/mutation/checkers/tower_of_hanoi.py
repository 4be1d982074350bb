"""A verifier for `textarena:TowerOfHanoi-v0-train`."""

import random
import re

TOWER = re.compile(r"([ABC]): \[([\d, ]*)\]")
ACTION = re.compile(r"\[([A-Z]) ([A-Z])\]")


def read_towers(board: str) -> dict[str, list[int]]:
    """Each tower's disks, from the bottom up."""
    towers = TOWER.findall(board)
    return {name: list(map(int, re.findall(r"\d+", disks))) for name, disks in towers}


def propose_action(board: str) -> str:
    tops = {name: min(disks, default=99) for name, disks in read_towers(board).items()}
    return random.choice([f"[{a} {b}]" for a in tops for b in tops if tops[a] < tops[b]])


def is_legal_action(board: str, action: str) -> bool:
    move, towers = ACTION.search(action), read_towers(board)
    if move is None or move[1] not in towers or move[2] not in towers:
        return False
    source, target = towers[move[1]], towers[move[2]]
    # TextArena lets a disk be put back where it was.
    return len(source) > 0 and (len(target) == 0 or source[-1] <= target[-1])
