"""Plays a random open column in `connect-four` or in `textarena:ConnectFour-v0`."""

import random
import re

# The first line that names any column decides, and within that line the last one.
ACTION = re.compile(r"^.*\[(?:col[ \t\n\r\f]*)?(\d+)\]", re.ASCII | re.IGNORECASE | re.MULTILINE)


def open_columns(board: str) -> list[str]:
    """The latest board's top row follows the last rule of dashes."""
    top_row = board[board.rindex("-") + 2 :].partition("\n")[0]
    return [str(column) for column, cell in enumerate(top_row.split()) if cell == "."]


def legal_actions(board: str) -> list[str]:
    return [f"[col {column}]" for column in open_columns(board)]


def propose_action(board: str) -> str:
    return f"[col {random.choice(open_columns(board))}]"


def is_legal_action(board: str, action: str) -> bool:
    column = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    # Compared as text, because int() raises on thousands of digits.
    return column is not None and (column[1].lstrip("0") or "0") in open_columns(board)
