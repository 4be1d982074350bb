"""Find a secret number. This one file is a whole game: `roundpen check higher_or_lower.py`."""

import random
import re

from roundpen_guest import BadOption, Ending, Game, IllegalAction


class HigherOrLower(Game):
    name = "higher-or-lower"
    rules = "Find the secret number in few guesses. Answer with one in brackets, such as [7]."
    players = 1
    reward_range = (0.0, 1.0)

    def __init__(self, largest: int = 20) -> None:
        """Each parameter is an option: `--game-option largest=100`."""
        if not 1 <= largest <= 1000:
            raise BadOption("largest must be from 1 to 1000")
        self.largest = largest

    def reset(self, seed: int) -> None:
        self.secret = random.randint(1, self.largest)
        self.low, self.high, self.guesses = 1, self.largest, 0

    def observe(self, player: int) -> str:
        return f"{self.rules}\nIt lies from {self.low} to {self.high}."

    def step(self, action: str) -> Ending | None:
        match = re.search(r"\[([0-9]{1,4})\]", action)
        if match is None or not self.low <= (guess := int(match[1])) <= self.high:
            raise IllegalAction(f"guess a number from {self.low} to {self.high}")
        self.guesses += 1
        if guess == self.secret:
            return Ending([1 / self.guesses], f"found with guess {self.guesses}")
        if guess < self.secret:
            self.low = guess + 1
        else:
            self.high = guess - 1
        return None

    def legal_actions(self) -> list[str]:
        return [f"[{number}]" for number in range(self.low, self.high + 1)]
