"""Finds the game in an author's file."""

import inspect
from typing import Any

import textarena

from roundpen_guest import BadOption, Game
from roundpen_runtime import faults
from roundpen_textarena.catalog import host_env_class


def open_game_file(namespace: dict[str, Any], options: dict[str, str], keep_hints: bool) -> Game:
    """The file's `Game` or `textarena.Env`, set up with the options."""
    options = dict(options)
    # `class` is a keyword, so no game has a parameter of that name.
    chosen = _choose(_classes(namespace), options.pop("class", None))
    if not issubclass(chosen, Game):
        return host_env_class(chosen, options, keep_hints)
    parameters = inspect.signature(chosen).parameters
    if unknown := sorted(options.keys() - parameters.keys()):
        known = ", ".join(parameters) or "none"
        raise BadOption(f"there is no option `{unknown[0]}`; this game has {known}")
    values = {key: _like(parameters[key].default, key, text) for key, text in options.items()}
    return chosen(**values)


def _classes(namespace: dict[str, Any]) -> list[type]:
    """The games that the file itself defines."""
    classes = [
        value
        for value in namespace.values()
        if isinstance(value, type)
        and value.__module__ == namespace["__name__"]
        and issubclass(value, Game | textarena.Env)
        and not issubclass(value, textarena.Wrapper)
    ]
    if not classes:
        raise faults.absent("the file defines no subclass of roundpen_guest.Game or textarena.Env")
    # If none is complete, opening one says which methods it lacks.
    return list(dict.fromkeys([it for it in classes if not inspect.isabstract(it)] or classes))


def _choose(classes: list[type], name: str | None) -> type:
    names = ", ".join(it.__name__ for it in classes)
    if name is None:
        bases = {base for it in classes for base in it.__mro__[1:]}
        fitting = [it for it in classes if it not in bases]
    else:
        fitting = [it for it in classes if it.__name__ == name]
    if not fitting:
        raise BadOption(f"the file has no game of the class `{name}`; it has {names}")
    if len(fitting) > 1:
        advice = "Choose one with --game-option class=NAME"
        raise BadOption(f"the file has several games: {names}. {advice}")
    return fitting[0]


def _like(default: object, key: str, text: str) -> object:
    """An option has the type of its default."""
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return type(default)(text) if isinstance(default, int | float) else text
    except KeyError, ValueError:
        raise BadOption(f"{key}={text}: expected {type(default).__name__}") from None
