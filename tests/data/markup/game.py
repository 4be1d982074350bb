"""Two players take turns. Everything that it says holds markup and escape sequences."""

from roundpen_guest import Ending, Game, IllegalAction

MARKUP = "</script><script>document.title=/owned/</script><img src=x onerror=alert(1)>\x1b[31m\x9b2J\u202eé"


class Markup(Game):
    name = "markup"
    rules = f"Say [go]. {MARKUP}"
    players = 2
    reward_range = (-1.0, 1.0)

    def reset(self, seed):
        self.said, self.seed = [], seed

    def player(self):
        return len(self.said) % 2

    def observe(self, player):
        return "\n".join([self.rules, *self.said, f"Position {len(self.said)}"])

    def step(self, action):
        if "[go]" not in action:
            raise IllegalAction(f"no {MARKUP}")
        self.said.append(f"ü{len(self.said)} {action}")
        if len(self.said) == 5:
            return Ending([1.0, -1.0] if self.seed % 3 else [0.0, 0.0], f"over {MARKUP}")
