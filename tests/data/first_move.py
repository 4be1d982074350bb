from roundpen_guest import Ending, Game


class First(Game):
    """The first of twelve moves decides the game, so a random opening hides all skill."""

    name, rules, players, reward_range = "first", "Say 0 or 1.", 2, (-1.0, 1.0)

    def reset(self, seed: int) -> None:
        self.said = ""

    def player(self) -> int:
        return len(self.said) % 2

    def observe(self, player: int) -> str:
        return self.said

    def legal_actions(self) -> list[str]:
        return ["0", "1"]

    def step(self, action: str) -> Ending | None:
        self.said += action[0]
        lead = 1.0 if self.said[0] == "1" else -1.0
        return Ending([lead, -lead], "done") if len(self.said) == 12 else None
