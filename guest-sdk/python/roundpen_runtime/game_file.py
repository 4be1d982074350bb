"""Finds the game in an author's file."""

import inspect
from typing import Any

import textarena

from roundpen_guest import BadOption, Game
from roundpen_runtime import faults
from roundpen_textarena.catalog import host_env_class


def open_game_file(namespace: dict[str, Any], options: dict[str, str], keep_hints: bool) -> Game:
    """The file's last class that is a `Game` or a `textarena.Env`, set up with the options."""
    classes = [
        value
        for value in namespace.values()
        if isinstance(value, type)
        and value.__module__ == namespace["__name__"]
        and issubclass(value, Game | textarena.Env)
    ]
    if not classes:
        raise faults.absent("the file defines no subclass of roundpen_guest.Game or textarena.Env")
    if not issubclass(classes[-1], Game):
        return host_env_class(classes[-1], options, keep_hints)
    parameters = inspect.signature(classes[-1]).parameters
    if unknown := sorted(options.keys() - parameters.keys()):
        known = ", ".join(parameters) or "none"
        raise BadOption(f"there is no option `{unknown[0]}`; this game has {known}")
    values = {key: _like(parameters[key].default, key, text) for key, text in options.items()}
    return classes[-1](**values)


def _like(default: object, key: str, text: str) -> object:
    """An option has the type of its default."""
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return type(default)(text) if isinstance(default, int | float) else text
    except KeyError, ValueError:
        raise BadOption(f"{key}={text}: expected {type(default).__name__}") from None
