"""An environment that has TextArena's four methods, and nothing else of TextArena's."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from roundpen_guest import Ending, Game, IllegalAction


class PlainGame(Game):
    def __init__(
        self,
        make_env: Callable[[], Any],
        players: int | None,
        reward_range: tuple[float, float] | None,
    ) -> None:
        sample = make_env()
        self.name = type(sample).__name__
        self.players = players or getattr(sample, "num_players", None) or _only_count(make_env)
        usual_range = (0.0, 1.0) if self.players == 1 else (-1.0, 1.0)
        low, high = reward_range or getattr(sample, "reward_range", usual_range)
        self.reward_range = float(low), float(high)
        sample.reset(num_players=self.players, seed=0)
        self.rules = _text(sample.get_observation()[1])
        self._make_env = make_env
        self._env: Any = None
        self._player = 0
        self._views: dict[int, str] = {}

    def reset(self, seed: int) -> None:
        self._env, self._views = self._make_env(), {}
        self._env.reset(num_players=self.players, seed=seed)
        self._begin_turn()

    def player(self) -> int:
        return self._player

    def observe(self, player: int) -> str:
        return self._views.get(player, "")

    def step(self, action: str) -> Ending | None:
        done, info = self._env.step(action)
        info = info or {}
        if info.get("invalid_move"):
            raise IllegalAction(str(info.get("reason", "Invalid move.")))
        if not done:
            self._begin_turn()
            return None
        rewards = self._env.close()
        # TextArena's own `close` gives the rewards and more information.
        if isinstance(rewards, tuple) and isinstance(rewards[0], Mapping | list):
            rewards = rewards[0]
        paid = [float(rewards[player]) for player in range(self.players)]
        return Ending(paid, str(info.get("reason", "")))

    def _begin_turn(self) -> None:
        self._player, observation = self._env.get_observation()
        self._views[self._player] = _text(observation)


def _only_count(make_env: Callable[[], Any]) -> int:
    """One or two players, if the environment refuses the other."""
    counts = []
    for players in (1, 2):
        with contextlib.suppress(AssertionError, ValueError):
            make_env().reset(num_players=players, seed=0)
            counts.append(players)
    if len(counts) != 1:
        raise ValueError(
            "cannot tell how many play this game: give it a `num_players` attribute, "
            "or pass NativeGame(env, players=N)"
        )
    return counts[0]


def _text(observation: object) -> str:
    """Without a wrapper, TextArena's observations are lists of (sender, text, ...)."""
    if isinstance(observation, list):
        return "\n".join(str(it[1] if isinstance(it, tuple) else it) for it in observation)
    return str(observation)
