"""A TextArena environment as a Roundpen game."""

import random
from collections.abc import Callable
from typing import NoReturn, Self

from roundpen_guest import Ending, Game, IllegalAction

from . import hints
from .cloning import clone
from .envs import Env, Message, family_of, layers
from .views import View, blank_view


class _Rejected(BaseException):
    pass


def _reject(*args: object, **kwargs: object) -> NoReturn:
    raise _Rejected(next((a for a in (*args, *kwargs.values()) if isinstance(a, str)), ""))


class TextArenaGame(Game):
    """Plays each episode on a new environment from `make_env`."""

    def __init__(
        self, make_env: Callable[[], Env], name: str, players: int, keep_hints: bool
    ) -> None:
        self._make_env = make_env
        self.name = name
        self.players = players
        self._keep_hints = keep_hints
        self.reward_range = (0.0, 1.0) if players == 1 else (-1.0, 1.0)
        self.rules = name

    def reset(self, seed: int) -> None:
        self._env = self._make_env()
        stack = list(layers(self._env))
        self._game = stack[-1]
        self._family = family_of(self._game)
        self._env.reset(num_players=self.players, seed=seed)
        self._game.state.set_invalid_move = _reject
        self._views = [blank_view(stack)] * self.players
        self._deliver()

    def player(self) -> int:
        return int(self._game.state.current_player_id)

    def _after(self, player: int, messages: list[Message]) -> View:
        if not self._keep_hints:
            messages = hints.without_hints(messages, self._family)
        return self._views[player].after(messages, self._game.state.role_mapping)

    def _deliver(self) -> None:
        player, messages = self._game.get_observation()
        self._views[player] = self._after(player, messages)

    def observe(self, player: int) -> str:
        waiting = self._game.state.observations[player]
        return (self._after(player, waiting) if waiting else self._views[player]).text()

    def step(self, action: str) -> Ending | None:
        try:
            done, _ = self._env.step(action)
        except _Rejected as rejection:
            raise IllegalAction(str(rejection)) from None
        if done:
            state = self._game.state
            return Ending(
                [float(state.rewards[p]) for p in range(self.players)],
                state.game_info[0].get("reason", ""),
            )
        self._deliver()
        return None

    def copy(self) -> Self:
        return clone(self)
