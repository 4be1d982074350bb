"""A game whose dice come from each of numpy's unseeded sources."""

import numpy as np

from roundpen_guest import Ending, Game


class Dice(Game):
    name = "dice"
    rules = "Answer anything."
    players = 2
    reward_range = (0.0, 1.0)

    def reset(self, seed):
        self.rolls = np.random.random(2)

    def player(self):
        return np.int64(len(self.rolls) // 2 % 2)

    def observe(self, player):
        return str(self.rolls)

    def step(self, action):
        self.rolls = np.append(self.rolls, [np.random.random(), np.random.default_rng().random()])
        return Ending(self.rolls[-2:], "rolled") if len(self.rolls) == 8 else None

    def legal_actions(self):
        return np.array(["[0]"])
