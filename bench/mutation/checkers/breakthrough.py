"""A verifier for `textarena:Breakthrough-v0-small-train`."""

import random
import re

ROW = re.compile(r"^ \d \| (.*)$", re.MULTILINE)
ACTION = re.compile(r"\[([a-z])(\d{1,2})([a-z])(\d{1,2})\]")


def read_rows(board: str) -> list[str]:
    """From White's home row up."""
    return [row[::2] for row in reversed(ROW.findall(board))]


def sides(board: str) -> tuple[str, str, int]:
    """My piece, my opponent's, and the way that I move."""
    return ("W", "B", 1) if "playing White" in board else ("B", "W", -1)


def propose_action(board: str) -> str:
    rows, (me, other, forward) = read_rows(board), sides(board)
    moves = [
        f"[{chr(97 + c)}{r + 1}{chr(97 + to)}{r + forward + 1}]"
        for r, row in enumerate(rows)
        for c, piece in enumerate(row)
        if piece == me
        for to in range(max(c - 1, 0), min(c + 2, len(row)))
        if rows[r + forward][to] == ("." if to == c else other)
    ]
    return random.choice(moves)


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action)
    if move is None:
        return False
    rows, (me, other, forward) = read_rows(board), sides(board)
    column, row = ord(move[1]) - ord("a"), int(move[2]) - 1
    to_column, to_row = ord(move[3]) - ord("a"), int(move[4]) - 1
    if min(row, to_row) < 0 or max(row, to_row, column, to_column) >= len(rows):
        return False
    if rows[row][column] != me or to_row - row != forward:
        return False
    sideways = abs(to_column - column)
    if sideways == 0:
        return rows[to_row][to_column] == "."
    return sideways == 1 and rows[to_row][to_column] == other
