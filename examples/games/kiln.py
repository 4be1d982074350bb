"""A one-player game for policies, whose workings only play reveals."""

import random
import re

from roundpen_guest import Ending, Game, IllegalAction

SHIFTS = 48


class Kiln(Game):
    name = "kiln"
    rules = (
        f"You tend a kiln for {SHIFTS} shifts. Each shift, choose 0 to 9 logs to burn and 0 to 9 "
        "pots to fire, as in [4 2]. Logs and clay cost money, and a pot sells only if the heat "
        "suits it. Your reward grows with your purse after the last shift."
    )
    players = 1

    def reset(self, seed: int) -> None:
        self.shift, self.purse, self.heat, self.embers = 0, 0.0, 300.0, 0
        self.best_heat, self.price = random.uniform(650, 950), 6.0
        self.news = "none yet"

    def observe(self, player: int) -> str:
        return (
            f"{self.rules}\n\nShift {self.shift}. Purse {self.purse:.1f}. Heat {self.heat:.0f}. "
            f"A pot fetches {self.price:.1f}.\nLast shift: {self.news}"
        )

    def step(self, action: str) -> Ending | None:
        match = re.fullmatch(r"\s*\[([0-9]) ([0-9])\]\s*", action)
        if match is None:
            raise IllegalAction("answer as in [4 2]")
        logs, pots = int(match[1]), int(match[2])
        # A log gives most of its heat one shift late, and cold pots take some away.
        self.heat = 0.75 * self.heat + 12 * logs + 38 * self.embers - 11 * pots + random.gauss(0, 8)
        self.heat, self.embers = max(20.0, self.heat), logs
        errors = [self.heat - self.best_heat + random.gauss(0, 45) for _ in range(pots)]
        soft, cracked = sum(it < -60 for it in errors), sum(it > 60 for it in errors)
        sold = pots - soft - cracked
        self.purse += sold * self.price - 1.5 * pots - (0.4 if self.shift % 6 < 2 else 1.6) * logs
        # Each sale lowers the price, which then recovers, and fastest before every twelfth shift.
        usual = 16 if self.shift % 12 >= 9 else 7
        self.price = max(1.0, self.price + 0.3 * (usual - self.price) - 0.22 * sold)
        self.shift, self.news = self.shift + 1, f"{sold} sold, {soft} soft, {cracked} cracked"
        if self.shift < SHIFTS:
            return None
        return Ending([min(1.0, max(0.0, self.purse / 900))], f"purse {self.purse:.0f}")
