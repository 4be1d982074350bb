"""Gymnasium's environments."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium

from roundpen_guest import Ending

from .boards import Seat
from .env_game import EnvGame, Maker
from .env_rules import describe
from .rules import documentation_of

# The wrappers that `make` adds, which change no observation, action or reward.
_USUAL_WRAPPERS = {"OrderEnforcing", "PassiveEnvChecker", "TimeLimit"}
_REGISTERED = ("max_episode_steps", "reward_threshold")


class GymnasiumGame(EnvGame):
    def _begin(self, seed: int) -> None:
        self._give_turn(0, self._seats[0].board(*self._env.reset(seed=seed)))

    def step(self, action: str) -> Ending | None:
        seat = self._seats[0]
        checked = seat.actions.read(action, self._boards[0][1])
        observation, reward, terminated, truncated, info = self._env.step(checked)
        self._returns[0] += float(reward)
        if terminated or truncated:
            self._boards[0] = seat.board(observation, info, may_move=False)
            return self._ending(truncated=not terminated)
        self._give_turn(0, seat.board(observation, info))
        return None


def seats_of(env: Any) -> list[Seat]:
    return [Seat(None, (env.observation_space, env.action_space))]


def _game(sample: Any, maker: Maker) -> GymnasiumGame:
    spec, seats, inner, added = sample.spec, seats_of(sample), sample, []
    while isinstance(inner, gymnasium.Wrapper):
        if type(inner).__name__ not in _USUAL_WRAPPERS:
            added.append(type(inner).__name__)
        inner = inner.env
    settings = {**spec.kwargs, **{it: getattr(spec, it) for it in _REGISTERED}} if spec else {}
    documentation = documentation_of(inner, [gymnasium.Env], with_module=False)
    rules = describe(seats, documentation, {**settings, "wrappers": added or None})
    return GymnasiumGame(spec.id if spec else type(inner).__name__, rules, seats, maker)


def by_name(name: str, options: dict[str, Any]) -> GymnasiumGame:
    # The checker only warns an environment's author, and would slow each step.
    make = partial(gymnasium.make, name, **{"disable_env_checker": True, **options})
    with closing(make()) as sample:
        return _game(sample, Maker(make, reuses=True))


def is_game(value: object) -> bool:
    return isinstance(value, gymnasium.Env)


def by_object(sample: Any, make: Callable[[], Any] | None) -> GymnasiumGame:
    return _game(sample, Maker.of_object(sample, make))


def listings() -> Iterator[tuple[str, int, int, str | None]]:
    return ((id, 1, 1, None) for id in gymnasium.registry)
