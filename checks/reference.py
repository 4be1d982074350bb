"""Episodes of native TextArena, as the events that play.rs gives. Uses none of the adapter."""

import copy
import importlib
import random
from collections.abc import Iterable
from typing import Any, NoReturn

import nltk

# Importing TextArena would fetch word lists, which these games do not use.
nltk.download = lambda *_, **__: True
textarena: Any = importlib.import_module("textarena")

# `player` and `observation`, or `rewards`, or `illegal`, or `error`.
type Event = dict[str, Any]

_MISSING_BOARD = ("LightsOut-v0-train", "Breakthrough-v0-blind-train")


class _Rejected(BaseException):
    """Not an `Exception`, which some games would swallow."""


def _reject(*args: object, **kwargs: object) -> NoReturn:
    raise _Rejected(*args, *kwargs.values())


def _unwrap(env: Any) -> Any:
    return _unwrap(env.env) if isinstance(env, textarena.Wrapper) else env


def _step(env: Any, action: str) -> Event | None:
    """None if the game goes on."""
    try:
        done, _ = env.step(action)
    except _Rejected as rejection:
        return {"illegal": next(part for part in rejection.args if isinstance(part, str))}
    except Exception as error:
        return {"error": repr(error)}
    if done or env.state.done:
        return {"rewards": [reward for _, reward in sorted(env.state.rewards.items())]}
    return None


class Episode:
    """Games draw from the global generator, so only one episode can be under way at a time."""

    def __init__(self, id: str, players: int, seed: int) -> None:
        self._id = id
        self._env = textarena.make(id)
        self._env.reset(num_players=players, seed=seed)
        state = self._env.state
        state.set_invalid_move = _reject
        self.prompts = "\n".join(
            text
            for queue in state.observations.values()
            for _, text, kind in queue
            if kind is textarena.ObservationType.PROMPT
        )
        self.lacks_board = False
        self.events = [self._turn()]

    def play(self, action: str) -> None:
        self.events.append(_step(self._env, action) or self._turn())

    def attempt(self, action: str) -> Event | None:
        """What the action would lead to, or None for another turn. Changes nothing."""
        randomness = random.getstate()
        event = _step(self._copy(), action)
        random.setstate(randomness)
        return event

    def first_accepted(self, guesses: Iterable[str]) -> str | None:
        """The first guess that is not rejected. One that crashes the game counts."""
        randomness, scratch = random.getstate(), self._copy()
        try:
            # Copies are slow, and a rejection seldom changes one. A new copy has the last word.
            for guess in guesses:
                if "illegal" not in (_step(scratch, guess) or {}):
                    random.setstate(randomness)
                    if "illegal" not in (self.attempt(guess) or {}):
                        return guess
                    scratch = self._copy()
            return None
        finally:
            random.setstate(randomness)

    def _copy(self) -> Any:
        game = _unwrap(self._env)
        return copy.deepcopy(game, {id(game.state.logs): []})

    def _turn(self) -> Event:
        player = self._env.state.current_player_id
        try:
            _, observation = self._env.get_observation()
        except ValueError:
            if self._id not in _MISSING_BOARD:
                raise
            self.lacks_board = True
            empty_board = (textarena.GAME_ID, "", textarena.ObservationType.GAME_BOARD)
            observation = self._env.observation(player, [empty_board])
        return {"player": player, "observation": observation}
