"""A verifier for `textarena:LinesOfAction-v0-train`."""

import random
import re

ROW = re.compile(r"^\d \|(.*)\| \d$", re.MULTILINE)
ACTION = re.compile(r"\[([a-h])([1-8])([a-h])([1-8])\]")
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def read_rows(board: str) -> list[str]:
    """From rank 1 up."""
    return [row[1::4] for row in reversed(ROW.findall(board, board.rindex("Board:")))]


def sides(board: str) -> str:
    """My piece, then my opponent's."""
    return "OX" if "Your pieces are 'O'" in board else "XO"


def pieces_in_line(rows: list[str], r: int, f: int, dr: int, df: int) -> int:
    count = 1
    for sign in 1, -1:
        at_r, at_f = r + sign * dr, f + sign * df
        while 0 <= at_r < 8 and 0 <= at_f < 8:
            count += rows[at_r][at_f] != " "
            at_r, at_f = at_r + sign * dr, at_f + sign * df
    return count


def propose_action(board: str) -> str:
    rows, pieces = read_rows(board), sides(board)
    mine = [(r, f) for r in range(8) for f in range(8) if rows[r][f] == pieces[0]]
    while True:
        (r, f), (dr, df) = random.choice(mine), random.choice(DIRECTIONS)
        distance = pieces_in_line(rows, r, f, dr, df)
        to_r, to_f = r + distance * dr, f + distance * df
        if to_r in range(8) and to_f in range(8) and rows[to_r][to_f] != pieces[0]:
            path = [rows[r + step * dr][f + step * df] for step in range(distance)]
            if pieces[1] not in path:
                return f"[{chr(97 + f)}{r + 1}{chr(97 + to_f)}{to_r + 1}]"


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.fullmatch(action)
    if move is None:
        return False
    rows, pieces = read_rows(board), sides(board)
    f, r = ord(move[1]) - ord("a"), int(move[2]) - 1
    to_f, to_r = ord(move[3]) - ord("a"), int(move[4]) - 1
    if rows[r][f] != pieces[0] or rows[to_r][to_f] == pieces[0]:
        return False
    up, right = to_r - r, to_f - f
    if up != 0 and right != 0 and abs(up) != abs(right):
        return False
    distance = max(abs(up), abs(right))
    dr, df = up // distance, right // distance
    if distance != pieces_in_line(rows, r, f, dr, df):
        return False
    return all(rows[r + step * dr][f + step * df] != pieces[1] for step in range(1, distance))
