"""Plays a random legal move in `chess` or in `textarena:Chess-v0-train`."""

import random
import re
from collections.abc import Iterator

# The square left, the square reached, and the promoted piece or "".
Move = tuple[int, int, str]

# Squares run from a1 = 21 to h8 = 98, inside a border that stops even a knight.
SQUARES = {f"{'abcdefgh'[f]}{r + 1}": 21 + 10 * r + f for r in range(8) for f in range(8)}
NAMES = {square: name for name, square in SQUARES.items()}
STRAIGHT = (-10, -1, 1, 10)
DIAGONAL = (-11, -9, 9, 11)
AROUND = STRAIGHT + DIAGONAL
JUMPS = (-21, -19, -12, -8, 8, 12, 19, 21)
STEPS = {"N": JUMPS, "B": DIAGONAL, "R": STRAIGHT, "Q": AROUND, "K": AROUND}
# Each right's letter, and the squares of its king and its rook.
CASTLINGS = [("K", "e1", "h1"), ("Q", "e1", "a1"), ("k", "e8", "h8"), ("q", "e8", "a8")]

COLOUR = re.compile(r"playing (White|Black)")
ACTION = re.compile(r"\[([a-h][1-8])([a-h][1-8])([qrbn]?)\]", re.ASCII | re.IGNORECASE)


class Position:
    """My pieces are in upper case, whichever colour I play."""

    def __init__(self, board: str) -> None:
        colour = COLOUR.search(board)
        white = colour is not None and colour[1] == "White"
        above, _, diagram = board.rpartition("\n\nCurrent board:\n")
        ranks = [line[5:20:2] for line in diagram.split("\n")[8:0:-1]]
        cells = " " * 21 + "  ".join(ranks) + " " * 21
        self.cells = list(cells if white else cells.swapcase())
        self.king = self.cells.index("K")
        self.forward = 10 if white else -10

        mine = CASTLINGS[:2] if white else CASTLINGS[2:]
        earlier, _, last = above.rpartition("\n")
        if last.startswith("En passant square: "):
            letters = earlier.rpartition(" ")[2]
            self.rights = [letter in letters for letter, _, _ in mine]
            self.passed = SQUARES.get(last[-2:])
        else:
            # TextArena states neither, but lists every move so far below its prompt.
            history = above.partition("\n\n")[2]
            self.rights = [king not in history and rook not in history for _, king, rook in mine]
            start, end = SQUARES.get(last[-4:-2], 0), SQUARES.get(last[-2:], 0)
            double_step = self.cells[end] == "p" and abs(start - end) == 20
            self.passed = (start + end) // 2 if double_step else None

    def candidates(self) -> list[Move]:
        """Every move of mine, some of which may leave my king in check."""
        mine = [square for square in NAMES if self.cells[square].isupper()]
        return [move for start in mine for move in self.candidates_from(start)]

    def candidates_from(self, start: int) -> Iterator[Move]:
        cells = self.cells
        piece = cells[start]
        if piece == "P":
            yield from self.pawn_moves(start)
        slides = piece in "BRQ"
        for step in STEPS.get(piece, ()):
            end = start + step
            while cells[end] in ".pnbrqk":
                yield start, end, ""
                if not slides or cells[end] != ".":
                    break
                end += step
        if piece == "K":
            yield from self.castlings()

    def pawn_moves(self, start: int) -> Iterator[Move]:
        cells, ahead = self.cells, start + self.forward
        ends = [end for end in (ahead - 1, ahead + 1) if cells[end].islower() or end == self.passed]
        if cells[ahead] == ".":
            ends.append(ahead)
            unmoved = start // 10 == (3 if self.forward > 0 else 8)
            if unmoved and cells[ahead + self.forward] == ".":
                ends.append(ahead + self.forward)
        for end in ends:
            for promotion in "qrbn" if end // 10 in (2, 9) else [""]:
                yield start, end, promotion

    def castlings(self) -> Iterator[Move]:
        cells, king = self.cells, self.king
        sides = (king + 2, cells[king + 1 : king + 3]), (king - 2, cells[king - 3 : king])
        for has_right, (end, between) in zip(self.rights, sides, strict=True):
            if (
                has_right
                and set(between) == {"."}
                and not self.is_attacked(cells, king)
                and not self.is_attacked(cells, (king + end) // 2)
            ):
                yield king, end, ""

    def keeps_king_safe(self, move: Move) -> bool:
        start, end, _ = move
        cells = self.cells.copy()
        if cells[start] == "P" and end == self.passed:
            cells[end - self.forward] = "."
        cells[end], cells[start] = cells[start], "."
        return not self.is_attacked(cells, end if start == self.king else self.king)

    def is_attacked(self, cells: list[str], square: int) -> bool:
        for lines, sliders in (STRAIGHT, "rq"), (DIAGONAL, "bq"):
            for step in lines:
                at = square + step
                while cells[at] == ".":
                    at += step
                if cells[at] in sliders:
                    return True
        pawn_steps = self.forward - 1, self.forward + 1
        for steps, piece in (JUMPS, "n"), (pawn_steps, "p"), (AROUND, "k"):
            for step in steps:
                if cells[square + step] == piece:
                    return True
        return False


def spell(move: Move) -> str:
    start, end, promotion = move
    return f"[{NAMES[start]}{NAMES[end]}{promotion}]"


def legal_actions(board: str) -> list[str]:
    position = Position(board)
    return [spell(move) for move in position.candidates() if position.keeps_king_safe(move)]


def propose_action(board: str) -> str:
    """Drawing candidates until one is safe is as fair as testing them all, and cheaper."""
    position = Position(board)
    moves = position.candidates()
    while True:
        move = moves.pop(random.randrange(len(moves)))
        if position.keeps_king_safe(move):
            return spell(move)


def is_legal_action(board: str, action: str) -> bool:
    named = ACTION.search(action if "[" in action or "]" in action else f"[{action}]")
    if named is None:
        return False
    position = Position(board)
    start, end = SQUARES[named[1].lower()], SQUARES[named[2].lower()]
    # Moving the king onto its own rook is another way to write castling.
    if start == position.king and position.cells[end] == "R":
        end = {start + 3: start + 2, start - 4: start - 2}.get(end, end)
    move = start, end, named[3].lower()
    return move in position.candidates_from(start) and position.keeps_king_safe(move)
