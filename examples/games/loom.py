"""A one-player game for verifiers, whose rules only its rejections show."""

import random
import re

from roundpen_guest import Ending, Game, IllegalAction

COLOURS, ROWS, KNOTS = "RGBY", 5, 24


class Loom(Game):
    name = "loom"
    rules = (
        f"Tie {KNOTS} knots. Each goes on the end of one of {ROWS} rows, and is R, G, B or Y: "
        "[2 G] ties a G on row 2. The guild has customs, and refuses a knot that breaks one."
    )
    players = 1

    def reset(self, seed: int) -> None:
        self.rows = [random.choice(COLOURS) for _ in range(ROWS)]
        self.last_row: int | None = None

    def tied(self) -> int:
        return sum(map(len, self.rows)) - ROWS

    def observe(self, player: int) -> str:
        rows = "\n".join(f"{number}: {row}" for number, row in enumerate(self.rows))
        last = "none" if self.last_row is None else self.last_row
        return f"{self.rules}\n\n{rows}\nKnots tied: {self.tied()}. Last row used: {last}."

    def objection(self, number: int, colour: str) -> str | None:
        row = self.rows[number]
        above = self.rows[number - 1] if number else ""
        if len(row) - min(map(len, self.rows)) >= 3:
            return "the cloth would sag"
        if row[-1] + colour in ("RG", "BB", "YR"):
            return "the colours quarrel"
        if above[len(row) : len(row) + 1] == colour:
            return "that would make a stripe"
        if colour == "Y" and self.tied() % 3 == 0:
            return "the dye is not dry"
        if number == self.last_row and row.count(colour) >= 2:
            return "the thread is spent"
        return None

    def step(self, action: str) -> Ending | None:
        match = re.fullmatch(r"\s*\[([0-4]) ([RGBY])\]\s*", action)
        if match is None:
            raise IllegalAction("answer as in [2 G]")
        number, colour = int(match[1]), match[2]
        if objection := self.objection(number, colour):
            raise IllegalAction(objection)
        self.rows[number] += colour
        self.last_row = number
        if self.tied() < KNOTS and self.legal_actions():
            return None
        return Ending([self.tied() / KNOTS], f"{self.tied()} knots")

    def legal_actions(self) -> list[str]:
        knots = ((number, colour) for number in range(ROWS) for colour in COLOURS)
        return [
            f"[{number} {colour}]" for number, colour in knots if not self.objection(number, colour)
        ]
