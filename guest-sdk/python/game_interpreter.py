"""The `game-interpreter` world: TextArena's games, or the one in a loaded source file."""

import functools
from collections.abc import Callable
from typing import Any

from componentize_py_types import Err, Ok
from wit_world.exports import environment as wit
from wit_world.exports.catalog import Listing

from roundpen_guest import BadOption, Game, IllegalAction
from roundpen_runtime import faults, generator, snapshot
from roundpen_runtime.script import Script, bytecode_of
from roundpen_textarena.preload import preload

snapshot.import_standard_library()
preload()
# Only now, so that TextArena's games keep their stand-in and play as they do without numpy.
snapshot.import_numpy()

# These need TextArena to be importable, which it now is.
from roundpen_runtime.game_file import open_game_file  # noqa: E402
from roundpen_textarena.adapter import TextArenaGame  # noqa: E402
from roundpen_textarena.catalog import listings, open_game  # noqa: E402

_LISTINGS = [Listing(it.id, it.min_players, it.max_players, it.refusal) for it in listings()]

_script: Script | None = None
_game: Game
_adds_hints = False
_slots: dict[int, tuple[Game, Any]] = {}


def _reporting[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(function)
    def report(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*arguments, **keywords)
        except BaseException as error:
            raise faults.from_exception(error) from None

    return report


def _observe(player: int) -> str:
    observation = faults.text("observe", _game.observe(player))
    if _adds_hints and player == _game.player() and (actions := _game.legal_actions()):
        observation += "\nLegal actions: " + ", ".join(faults.texts("legal_actions", actions))
    return observation


def _turn() -> Any:
    player = _game.player()
    if type(player) is not int:
        player = faults.plain(player)
    if not isinstance(player, int) or not 0 <= player < _game.players:
        raise faults.bad_return("player", player, f"a number from 0 to {_game.players - 1}")
    return wit.Turn(player, _observe(player))


def _step(action: str) -> Any:
    try:
        ending = _game.step(action)
    except IllegalAction as illegal:
        reason = faults.text("IllegalAction", str(illegal.reason))
        return wit.Outcome_Illegal(wit.Rejection(reason, bool(illegal.hidden)))
    if ending is None:
        return wit.Outcome_Next(_turn())
    rewards = [float(reward) for reward in ending.rewards]
    return wit.Outcome_Over(wit.Ending(rewards, faults.text("Ending", ending.reason)))


class Source:
    compile = staticmethod(bytecode_of)

    def load(self, name: str, text: str, bytecode: bytes, stack: int) -> None:
        global _script
        _script = Script(name, text, bytecode, stack)


class Catalog:
    def listings(self) -> list[Any]:
        return _LISTINGS


class Environment:
    @_reporting
    def configure(self, settings: Any) -> Any:
        global _game, _adds_hints
        options = dict(settings.options)
        try:
            if _script is None:
                _game = open_game(settings.id, options, settings.keep_hints)
            else:
                _game = open_game_file(_script.run("game"), options, settings.keep_hints)
        except BadOption as error:
            return Err(str(error))
        _adds_hints = settings.keep_hints and not isinstance(_game, TextArenaGame)
        if not isinstance(_game.players, int) or not 0 < _game.players < 1 << 32:
            raise faults.bad_return("players", _game.players, "a positive int")
        lowest, highest = map(float, _game.reward_range)
        name, rules = faults.text("name", _game.name), faults.text("rules", _game.rules)
        return Ok(wit.Description(name, rules, _game.players, lowest, highest))

    @_reporting
    def reset(self, seed: int) -> Any:
        _slots.clear()
        generator.seed(seed)
        _game.reset(seed)
        return _turn()

    def step(self, action: str) -> Any:
        # Not `_reporting`, whose call through `*arguments` would show in a light game.
        try:
            return _step(action)
        except BaseException as error:
            raise faults.from_exception(error) from None

    @_reporting
    def observe(self, player: int) -> str:
        return _observe(player)

    @_reporting
    def legal_actions(self) -> list[str] | None:
        actions = _game.legal_actions()
        return None if actions is None else faults.texts("legal_actions", actions)

    @_reporting
    def save(self, slot: int) -> bool:
        copy = _game.copy()
        if copy is not None:
            _slots[slot] = (copy, generator.state())
        return copy is not None

    @_reporting
    def restore(self, slot: int) -> None:
        global _game
        saved, randomness = _slots[slot]
        copy = saved.copy()
        if copy is None:
            raise faults.bad_return("copy", copy, "a game, as it did before")
        _game = copy
        generator.restore(randomness)


snapshot.seal()
