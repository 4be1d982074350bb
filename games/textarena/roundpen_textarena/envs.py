"""How TextArena's environments and wrappers are put together."""

from typing import Any, TypeAlias

import textarena

# TextArena has no type annotations that could be checked.
Env: TypeAlias = Any
# The sender, the text (which some games get wrong) and the `ObservationType`.
Message: TypeAlias = tuple[int, Any, Any]

_GAMES_PACKAGE = "textarena.envs."


def layers(env: Env) -> list[Env]:
    """The wrappers from the outside in, and last the game itself."""
    found = [env]
    # `isinstance` is slow for an abstract class, and this runs for each episode.
    while textarena.Wrapper in type(found[-1]).__mro__:
        found.append(found[-1].env)
    return found


def family_of_module(module: str) -> str:
    """The folder of one of TextArena's games, such as `Othello`; else empty."""
    return module.split(".")[2] if module.startswith(_GAMES_PACKAGE) else ""


def family_of(game: Env) -> str:
    """The TextArena game that an unwrapped environment is or extends; else empty."""
    return next(filter(None, (family_of_module(c.__module__) for c in type(game).__mro__)), "")
