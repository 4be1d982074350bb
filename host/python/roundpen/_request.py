"""A function's arguments, in the form that the native module reads."""

import contextlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ._hosting import Game, Host, NativeGame, host_object
from ._installation import installation
from ._libraries import is_name
from ._players import Player, native_player
from ._source import Code, native_code, path_or_source
from ._table import shared_random


class Request:
    """`allowed` is the `TypedDict` of the options. `harness` is one that the job starts from."""

    def __init__(
        self,
        allowed: type,
        options: Mapping[str, Any],
        games: Sequence[Game] = (),
        players: Sequence[Player] = (),
        harness: Code | None = None,
    ) -> None:
        for name in options.keys() - allowed.__annotations__.keys():
            known = ", ".join(sorted(allowed.__annotations__))
            raise TypeError(f"unexpected keyword argument {name!r}; the options are {known}")
        given = {name: value for name, value in options.items() if value is not None}
        if "opponent" in given:
            players = [given.pop("opponent")]
        if "harness" in given:
            harness = path_or_source(given.pop("harness"))
        self.installation = installation()
        self.keywords = [(name, json.dumps(_plain(name, it))) for name, it in given.items()]
        self.natives: list[Host] = []
        self.games = [self._name(game, given) for game in games]
        self.players = [native_player(player) for player in players]
        self.harness = None if harness is None else native_code(harness)

    def playing(self) -> contextlib.AbstractContextManager[None]:
        """Keeps the games from reseeding the caller's `random`."""
        is_native = self.natives or any(map(is_name, self.games))
        return shared_random.kept() if is_native else contextlib.nullcontext()

    def _name(self, game: Game, options: Mapping[str, Any]) -> str:
        if isinstance(game, str | os.PathLike):
            return os.fspath(game)
        for name in ("game_options", "game_data", "game_fuel", "game_memory"):
            if options.get(name):
                raise ValueError(f"{name} is for sandboxed games, and this one runs natively")
        native = game if isinstance(game, NativeGame) else NativeGame(game)
        host = host_object(native, bool(options.get("keep_hints")))
        if any(host.id == other.id for other in self.natives):
            raise ValueError(f"two games are called {host.name}; give NativeGame a name")
        self.natives.append(host)
        return host.id


def _plain(name: str, value: Any) -> object:
    """An option's value in JSON's types. A dict holds texts, which is how runs store them."""
    if isinstance(value, Mapping):
        return {
            str(key): json.dumps(it) if isinstance(it, bool) else str(it)
            for key, it in value.items()
        }
    if isinstance(value, list | tuple):
        return [_plain(name, item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):  # numpy's numbers
        return value.tolist()
    if not isinstance(value, str | int | float):
        raise TypeError(f"{name} cannot be a {type(value).__name__}")
    return value
