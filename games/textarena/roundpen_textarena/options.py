"""Turns a user's KEY=VALUE pairs into the arguments of an environment's constructor."""

import ast
import inspect
from collections.abc import Mapping

from roundpen_guest import BadOption

_PLAYERS = "players"
_TRUTH = {"true": True, "false": False}

# By the type of an argument's default: the types that may replace it, and their description.
_KINDS: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    list: ((list, tuple), "a list such as [1, 2]"),
    tuple: ((list, tuple), "a list such as [1, 2]"),
}


def _literal(text: str) -> object:
    if text in _TRUTH:
        return _TRUTH[text]
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


def _value(key: str, text: str, default: object) -> object:
    """The value, checked now so that a slip does not later pass for a crash of the game."""
    value = _literal(text)
    if isinstance(default, str):
        return value if isinstance(value, str) else text
    if type(default) in _KINDS:
        types, description = _KINDS[type(default)]
        if type(value) not in types:
            raise BadOption(f"the option {key} must be {description}, not {text!r}")
    return value


def player_count(options: Mapping[str, str]) -> int | None:
    """The number of players asked for, if any."""
    if _PLAYERS not in options:
        return None
    count = _literal(options[_PLAYERS])
    if type(count) is not int or count < 1:
        raise BadOption(f"the option {_PLAYERS} must be 1 or more, not {options[_PLAYERS]!r}")
    return count


def constructor_arguments(
    env_class: type, preset: Mapping[str, object], options: Mapping[str, str]
) -> dict[str, object]:
    """The arguments that come with a game's id, overridden by the options."""
    arguments = dict(preset)
    given = {key: text for key, text in options.items() if key != _PLAYERS}
    if not given:
        return arguments
    defaults = {
        name: preset.get(name, parameter.default)
        for name, parameter in inspect.signature(env_class).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    for key, text in given.items():
        if key not in defaults:
            known = ", ".join([*defaults, _PLAYERS])
            raise BadOption(f"unknown option {key!r}; this game's options are: {known}")
        arguments[key] = _value(key, text, defaults[key])
    return arguments
