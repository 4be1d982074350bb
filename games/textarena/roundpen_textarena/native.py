"""Opens an environment that runs outside the sandbox, for the Python package."""

import dataclasses
from collections.abc import Callable

import textarena

from roundpen_guest import Game

from .adapter import TextArenaGame
from .envs import Env, layers
from .preview import preview


def host(
    make_env: Callable[[], Env],
    players: int | None,
    reward_range: tuple[float, float] | None,
    keep_hints: bool,
) -> Game | None:
    """None for an environment that keeps no `textarena.State`, which the adapter reads."""
    *wrappers, game = layers(make_env())
    for wrapper in map(type, wrappers):
        # The adapter renders observations itself, and would show what such a wrapper hides.
        method = getattr(wrapper, "get_observation", None)
        if method is not None and not method.__module__.startswith("textarena."):
            raise TypeError(
                f"{wrapper.__name__} overrides get_observation, which would be passed by; "
                "subclass textarena.ObservationWrapper and override its observation instead"
            )
    try:
        known = preview(make_env, players)
    except AttributeError:
        if _keeps_state(make_env(), players):
            raise
        return None
    if reward_range is not None:
        known = dataclasses.replace(known, reward_range=reward_range)
    name = getattr(game, "env_id", None) or type(game).__name__
    return TextArenaGame(make_env, name, keep_hints, known)


def _keeps_state(env: Env, players: int | None) -> bool:
    for count in [players] if players else [2, 1]:
        try:
            env.reset(num_players=count, seed=0)
        except (AssertionError, ValueError):
            continue
        break
    return isinstance(getattr(layers(env)[-1], "state", None), textarena.State)
