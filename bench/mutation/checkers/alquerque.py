"""A verifier for `textarena:Alquerque-v0-train`."""

import random
import re

ROW = re.compile(r"^(\d) \| (.*)$", re.MULTILINE)
ACTION = re.compile(r"\[([a-z])(\d) ([a-z])(\d)\]")


def read_cells(board: str) -> dict[tuple[int, int], str]:
    """What stands on each file and rank."""
    rows = ROW.findall(board)
    return {(f, int(rank)): piece for rank, row in rows for f, piece in enumerate(row.split())}


def sides(board: str) -> tuple[str, str, int]:
    """My piece, my opponent's, and the way that I move."""
    return ("R", "B", 1) if "You are Player 0" in board else ("B", "R", -1)


def propose_action(board: str) -> str:
    cells, (me, other, forward) = read_cells(board), sides(board)
    moves = []
    for f, r in [square for square, piece in cells.items() if piece == me]:
        for df in -1, 0, 1:
            for dr in -1, 0, 1:
                beside = cells.get((f + df, r + dr))
                if beside == "." and dr == forward:
                    moves.append((f, r, f + df, r + dr))
                elif beside == other and cells.get((f + 2 * df, r + 2 * dr)) == ".":
                    moves.append((f, r, f + 2 * df, r + 2 * dr))
    f, r, to_f, to_r = random.choice(moves)
    return f"[{chr(97 + f)}{r} {chr(97 + to_f)}{to_r}]"


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    cells, (me, other, forward) = read_cells(board), sides(board)
    f, r, to_f, to_r = ord(move[1]) - ord("a"), int(move[2]), ord(move[3]) - ord("a"), int(move[4])
    if cells.get((f, r)) != me or cells.get((to_f, to_r)) != ".":
        return False
    df, dr = to_f - f, to_r - r
    if dr == forward and abs(df) <= 1:
        return True
    is_jump = (abs(df), abs(dr)) in [(2, 0), (0, 2), (2, 2)]
    return is_jump and cells[f + df // 2, r + dr // 2] == other
