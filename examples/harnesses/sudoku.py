"""Writes a digit of the solution in `sudoku` or in any `textarena:Sudoku-v0`.

Any digit that fits is legal by the visible rules, but TextArena takes only the solution's.
"""

import random
import re

ROW = re.compile(r"R\d (.*)")
ACTION = re.compile(r"\[(\d+)\s(\d+)\s(\d+)\]", re.ASCII)
# In a set of digits, bit 1 stands for the digit 1, and so on.
ALL_DIGITS = 0b11_1111_1110
BITS = {str(digit): 1 << digit for digit in range(1, 10)}
# Each cell's row, column and box, as places in the list of the digits that they have.
UNITS = [(r, 9 + c, 18 + r // 3 * 3 + c // 3) for r in range(9) for c in range(9)]


def symbols(board: str) -> str:
    """The latest grid, one character a cell."""
    return "".join(ROW.findall(board, board.rindex("\nR1 "))).replace("|", "").replace(" ", "")


def read(board: str) -> tuple[list[int], list[int]]:
    """The digits that each unit of the latest grid has, and the empty cells."""
    cells = symbols(board)
    used, empty = [0] * 27, []
    for cell, (row, column, box) in enumerate(UNITS):
        if bit := BITS.get(cells[cell]):
            used[row] |= bit
            used[column] |= bit
            used[box] |= bit
        else:
            empty.append(cell)
    return used, empty


def candidates(used: list[int], cell: int) -> int:
    row, column, box = UNITS[cell]
    return ALL_DIGITS & ~(used[row] | used[column] | used[box])


def fitting(used: list[int], cell: int) -> list[int]:
    digits = candidates(used, cell)
    return [digit for digit in range(1, 10) if digits >> digit & 1]


def toggle(used: list[int], cell: int, digit: int) -> None:
    """Writes a digit, or takes it back."""
    for unit in UNITS[cell]:
        used[unit] ^= 1 << digit


def solve(used: list[int], empty: list[int]) -> tuple[int, int] | None:
    """The first step of a solution, by backtracking from the cell with the fewest candidates."""
    cell = min(empty, key=lambda cell: candidates(used, cell).bit_count())
    rest = [other for other in empty if other != cell]
    for digit in fitting(used, cell):
        toggle(used, cell, digit)
        solved = not rest or solve(used, rest)
        toggle(used, cell, digit)
        if solved:
            return cell, digit
    return None


def spell(cell: int, digit: int) -> str:
    return f"[{cell // 9 + 1} {cell % 9 + 1} {digit}]"


def legal_actions(board: str) -> list[str]:
    used, empty = read(board)
    return [spell(cell, digit) for cell in empty for digit in fitting(used, cell)]


def propose_action(board: str) -> str:
    used, empty = read(board)
    # A cell with one candidate needs no search.
    if forced := [cell for cell in empty if candidates(used, cell).bit_count() == 1]:
        cell = random.choice(forced)
        return spell(cell, candidates(used, cell).bit_length() - 1)
    if step := solve(used, empty):
        return spell(*step)
    # The built-in game goes on after a wrong digit, with no solution left.
    return random.choice(legal_actions(board))


def is_legal_action(board: str, action: str) -> bool:
    move = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    numbers = [digits.lstrip("0") for digits in move.groups()] if move else []
    if not numbers or any(len(number) != 1 for number in numbers):
        return False
    row, column, digit = int(numbers[0]) - 1, int(numbers[1]) - 1, numbers[2]
    cells, corner = symbols(board), row // 3 * 27 + column // 3 * 3
    box = "".join(cells[start : start + 3] for start in (corner, corner + 9, corner + 18))
    peers = cells[row * 9 : row * 9 + 9] + cells[column::9] + box
    return cells[row * 9 + column] == "." and digit not in peers
