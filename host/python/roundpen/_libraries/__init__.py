"""The games of Gymnasium, PettingZoo and OpenSpiel. Each library is imported only when needed."""

import ast
import importlib
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any, Protocol, cast

from roundpen_guest import BadOption

from .game import LibraryGame

# By the prefix of its games' names, which is also its extra: the module that each is imported as.
_MODULES = {"gymnasium": "gymnasium", "pettingzoo": "pettingzoo", "openspiel": "pyspiel"}


class _Adapter(Protocol):
    """What the module of each library has."""

    def by_name(self, name: str, options: dict[str, Any]) -> LibraryGame: ...
    def is_game(self, value: object) -> bool: ...
    def by_object(self, sample: Any, make: Callable[[], Any] | None) -> LibraryGame:
        """Episodes are played on what `make` gives, or else on copies of `sample`."""

    def listings(self) -> Iterable[tuple[str, int, int, str | None]]: ...


def _adapter(library: str) -> _Adapter:
    try:
        importlib.import_module(_MODULES[library])
    except ImportError as error:
        raise BadOption(f"{error}. To get it: pip install 'roundpen[{library}]'") from None
    return cast(_Adapter, importlib.import_module(f"{__name__}.{library}"))


def is_name(name: str) -> bool:
    """Whether it has the form `LIBRARY:ID`."""
    library, colon, _ = name.partition(":")
    return bool(colon) and library in _MODULES


def by_name(name: str, options: Iterable[tuple[str, str]]) -> LibraryGame:
    library, _, id = name.partition(":")
    if not id:
        raise BadOption(f"the game's id is missing; `roundpen games {library}` lists them")
    return _adapter(library).by_name(id, {key: _value(text) for key, text in options})


def adapter_of(game: object) -> _Adapter | None:
    """None for an object that is no library's."""
    # Whoever holds a library's object has imported that library.
    adapters = (_adapter(name) for name, module in _MODULES.items() if sys.modules.get(module))
    return next((adapter for adapter in adapters if adapter.is_game(game)), None)


def listings(library: str) -> list[tuple[str, int, int, str | None]] | None:
    """Each game's name, its fewest and most players, and why it cannot be played, if so."""
    if library not in _MODULES:
        return None
    return sorted((f"{library}:{it[0]}", *it[1:]) for it in _adapter(library).listings())


def _value(text: str) -> object:
    """An option is JSON, a Python literal, or else plain text."""
    readers: list[Callable[[str], object]] = [json.loads, ast.literal_eval]
    for read in readers:
        try:
            return read(text)
        except (ValueError, TypeError, SyntaxError, RecursionError):
            continue
    return text
