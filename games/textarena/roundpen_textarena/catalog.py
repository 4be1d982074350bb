"""Opens games: TextArena's by their ids, and a user's own by their class."""

import difflib
import functools
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textarena.envs import DEFAULT_WRAPPERS
from textarena.envs.registration import ENV_REGISTRY

from roundpen_guest import BadOption, Game

from .adapter import TextArenaGame
from .cloning import clone
from .envs import Env, family_of_module
from .facts import REFUSALS, Refusal
from .options import constructor_arguments, player_count
from .preview import Preview, player_range, preview


@dataclass(frozen=True)
class Listing:
    """One registered id. `refusal` says why it cannot be played, if it cannot."""

    id: str
    min_players: int
    max_players: int
    refusal: str | None


class _Recipe:
    """Makes environments. Recipes that differ only in wrappers are equal: they start alike."""

    def __init__(self, env_class: type, arguments: dict[str, Any], wrappers: Sequence[type]):
        self._env_class = env_class
        self._arguments = arguments
        self._wrappers = wrappers
        self._identity = (env_class, repr(arguments))

    def __call__(self) -> Env:
        # A game may change a list that it is given.
        env = self._env_class(**clone(self._arguments))
        for wrapper in self._wrappers:
            env = wrapper(env)
        return env

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Recipe) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)


# Starting a game can take seconds. In a component these are filled before the snapshot.
_preview = functools.cache(preview)
_player_range = functools.cache(player_range)


def _refusal(id: str) -> Refusal | None:
    entry_point = ENV_REGISTRY[id].entry_point
    return REFUSALS.get(family_of_module(entry_point)) if isinstance(entry_point, str) else None


def _refused(id: str, refusal: Refusal) -> BadOption:
    if not refusal.runs_natively:
        return BadOption(f"{id} cannot be played: it {refusal.reason}")
    return BadOption(
        f"{id} cannot be played in the sandbox: it {refusal.reason}. The Python package plays it "
        "natively, with the harness still in the sandbox. After `pip install textarena`, call\n"
        f'    roundpen.evaluate(Path("harness.py"), lambda: textarena.make("{id}"))'
    )


def _env_class(id: str) -> Any:
    entry_point = ENV_REGISTRY[id].entry_point
    if not isinstance(entry_point, str):
        return entry_point
    module, name = entry_point.split(":")
    return getattr(importlib.import_module(module), name)


def _recipe(id: str, options: dict[str, str]) -> _Recipe:
    spec, env_class = ENV_REGISTRY[id], _env_class(id)
    arguments = constructor_arguments(env_class, spec.kwargs, options)
    return _Recipe(env_class, arguments, spec.default_wrappers or ())


def _try_out(name: str, recipe: _Recipe, options: dict[str, str]) -> Preview:
    players = player_count(options)
    try:
        return _preview(recipe, players)
    except Exception as error:
        if not options:
            raise
        given = ", ".join(f"{key}={value}" for key, value in options.items())
        raise BadOption(f"{name} cannot start with {given}: {str(error) or repr(error)}") from error


def _unknown(id: str) -> BadOption:
    by_lower_case = {known.lower(): known for known in ENV_REGISTRY}
    close = [by_lower_case[match] for match in difflib.get_close_matches(id.lower(), by_lower_case)]
    advice = f"; did you mean {', '.join(close)}?" if close else ""
    return BadOption(f"TextArena has no game {id!r}{advice}")


def open_game(id: str, options: dict[str, str], keep_hints: bool) -> Game:
    """One of TextArena's games. Raises `BadOption` for an id or options that will not do."""
    if id not in ENV_REGISTRY:
        raise _unknown(id)
    if refusal := _refusal(id):
        raise _refused(id, refusal)
    recipe = _recipe(id, options)
    return TextArenaGame(recipe, id, keep_hints, _try_out(id, recipe, options))


def host_env_class(cls: type, options: dict[str, str], keep_hints: bool) -> Game:
    """A `textarena.Env` subclass as a game, in the wrappers of TextArena's plain ids."""
    recipe = _Recipe(cls, constructor_arguments(cls, {}, options), DEFAULT_WRAPPERS)
    return TextArenaGame(recipe, cls.__name__, keep_hints, _try_out(cls.__name__, recipe, options))


def playable_classes() -> set[type]:
    """Imports every game that can be played."""
    return {_env_class(id) for id in ENV_REGISTRY if not _refusal(id)}


def _listing(id: str) -> Listing:
    if refusal := _refusal(id):
        return Listing(id, refusal.players, refusal.players, refusal.reason)
    recipe = _recipe(id, {})
    return Listing(id, *_player_range(recipe, _preview(recipe, None).players), None)


def listings() -> list[Listing]:
    """Every registered id, in alphabetical order."""
    return [_listing(id) for id in sorted(ENV_REGISTRY)]
