"""OpenSpiel's games."""

from __future__ import annotations

import copy
import difflib
import importlib
import random
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pyspiel

from roundpen_guest import BadOption, Ending

from . import openspiel_structs as structs
from .game import LibraryGame, small_seed
from .openspiel_text import View, describe

if TYPE_CHECKING:
    from typing_extensions import Self

_SEED = "rng_seed"
# What OpenSpiel asks for in place of the action of a player who has none in a simultaneous move.
_NO_ACTION = 0
_MEAN_FIELD = "is a mean-field game, with a population and no players"

on_turn: weakref.WeakValueDictionary[int, OpenSpielGame] = weakref.WeakValueDictionary()
"""By thread, the game that last gave a turn. A bot needs its state, where others need its text."""


class OpenSpielGame(LibraryGame):
    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
            raise BadOption(f"it {_MEAN_FIELD}")
        self._game, self._view = game, View(game)
        self.name, self.players, self.rules = kind.short_name, game.num_players(), describe(game)
        # Games that pay as they go declare ranges that their returns do not always keep to.
        pays_at_end = kind.reward_model == pyspiel.GameType.RewardModel.TERMINAL
        if pays_at_end and game.min_utility() < game.max_utility():
            self.reward_range = game.min_utility(), game.max_utility()
        self._has_own_rng = kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
        self._seed = self._player = 0
        self._state: Any = None
        self._rng = random.Random()
        self._legal: dict[str, int] = {}
        self._chosen: list[int] = []
        self.history: list[int | list[int]] = []
        """Each chance outcome, action and simultaneous move so far."""

    def initial_state(self) -> Any:
        """A new state at the start of this episode."""
        if not self._has_own_rng:
            return self._game.new_initial_state()
        parameters = {**self._game.get_parameters(), "name": self.name}
        seeded = _with_seed(parameters, small_seed(self._seed))
        return pyspiel.load_game(seeded.pop("name"), seeded).new_initial_state()

    def reset(self, seed: int) -> None:
        self._seed, self._rng, self._chosen, self.history = seed, random.Random(seed), [], []
        self._state = self.initial_state()
        if self._advance():
            raise RuntimeError("the episode is over before its first action")

    def player(self) -> int:
        return self._player

    def observe(self, player: int) -> str:
        legal = list(self._legal) if player == self._player else []
        return self._view.board(self._state, player, legal)

    def legal_actions(self) -> list[str] | None:
        return list(self._legal) if self._view.has_list else None

    def sample_action(self, seed: int) -> str | None:
        if self._view.has_list:
            return random.Random(seed).choice(list(self._legal))
        return structs.sample(self._state, small_seed(seed))

    def rewards_so_far(self) -> list[float]:
        return list(self._state.returns())

    def step(self, action: str) -> Ending | None:
        if not self._view.has_list:
            self._state.apply_action_struct(structs.read(self._state, action))
        elif self._state.is_simultaneous_node():
            self._chosen.append(self._view.read(action, self._legal))
        else:
            self._apply(self._view.read(action, self._legal))
        return self._advance()

    def name_of(self, number: int) -> str | None:
        """How a legal action is spelled."""
        return next((name for name, it in self._legal.items() if it == number), None)

    def copy(self) -> Self | None:
        # Such a game's clones share its generator, so the host replays the episode instead.
        if self._has_own_rng:
            return None
        twin = copy.copy(self)
        twin._state, twin._rng = self._state.clone(), copy.copy(self._rng)
        twin._chosen, twin.history = self._chosen.copy(), self.history.copy()
        return twin

    def _apply(self, action: int) -> None:
        self._state.apply_action(action)
        self.history.append(action)

    def _advance(self) -> Ending | None:
        """Goes on to the next choice. A simultaneous move is applied only once all have chosen."""
        state = self._state
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, weights = zip(*state.chance_outcomes(), strict=True)
                self._apply(self._rng.choices(outcomes, weights)[0])
            elif not state.is_simultaneous_node():
                return self._give_turn(state.current_player())
            elif len(self._chosen) == self.players:
                state.apply_actions(self._chosen)
                self.history.append(self._chosen)
                self._chosen = []
            elif state.legal_actions(len(self._chosen)):
                return self._give_turn(len(self._chosen))
            else:
                self._chosen.append(_NO_ACTION)
        self._legal = {}
        return Ending(state.returns(), "terminated")

    def _give_turn(self, player: int) -> Ending | None:
        self._player, self._legal = player, self._view.actions(self._state, player)
        if self._view.has_list and not self._legal:
            raise RuntimeError("the episode goes on, but the player has no legal action")
        on_turn[threading.get_ident()] = self
        return None


def _with_seed(parameters: dict[str, Any], seed: int) -> dict[str, Any]:
    """A game's parameters with that seed, which may belong to a game inside it."""
    seeded = {
        key: _with_seed(it, seed) if isinstance(it, dict) else it for key, it in parameters.items()
    }
    kind = next(it for it in pyspiel.registered_games() if it.short_name == parameters["name"])
    return {**seeded, _SEED: seed} if _SEED in kind.parameter_specification else seeded


def _register_python_games() -> None:
    importlib.import_module("open_spiel.python.games")


def by_name(name: str, options: dict[str, Any]) -> OpenSpielGame:
    """The name may hold parameters, as in `goofspiel(num_cards=4)`."""
    parameters = {**pyspiel.game_parameters_from_string(name), **options}
    short_name = parameters.pop("name")
    if _SEED in parameters:
        raise BadOption(f"{_SEED} is set anew for each episode, from --seed")
    if short_name not in pyspiel.registered_names():
        _register_python_games()
    if short_name not in pyspiel.registered_names():
        near = difflib.get_close_matches(short_name.lower(), pyspiel.registered_names(), n=1)
        guess = f"Did you mean {near[0]}?" if near else "`roundpen games openspiel` lists them."
        raise BadOption(f"OpenSpiel has no such game. {guess}")
    return OpenSpielGame(pyspiel.load_game(short_name, parameters))


def is_game(value: object) -> bool:
    return isinstance(value, pyspiel.Game)


def by_object(sample: Any, make: Callable[[], Any] | None) -> OpenSpielGame:
    """A game of OpenSpiel's holds no episode, so one serves all."""
    return OpenSpielGame(sample)


def listings() -> Iterator[tuple[str, int, int, str | None]]:
    _register_python_games()
    for kind in pyspiel.registered_games():
        refusal = None if kind.default_loadable else "needs parameters"
        if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
            refusal = _MEAN_FIELD
        yield kind.short_name, kind.min_num_players, kind.max_num_players, refusal
