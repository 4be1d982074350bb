"""Python callables as models and as players."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple, TypeAlias

from ._table import shared_random

Model: TypeAlias = Callable[[str], str | Awaitable[str]]
"""From a prompt to the reply, or for an agent from an observation to the action."""

STAND_IN = "cmd:python"
"""What a flag says where the command wants a MODEL, and a callable is given or none is needed."""


class ModelPlayer(NamedTuple):
    """A model as a player: it gets `play`'s prompt, and its move is read from its reply."""

    model: Model
    verifier: str | os.PathLike[str] | None = None
    """A harness's file or a run's folder, as for `MODEL+verifier=`."""
    filter: str | os.PathLike[str] | None = None
    name: str | None = None
    """Results and runs call it `python:NAME`. By default it is the callable's own."""


Player: TypeAlias = str | os.PathLike[str] | Model | ModelPlayer
"""A PLAYER of the command, an agent, or a model."""


class Agent:
    """An agent of ours, which `play` resets before each episode."""

    def reset(self, seed: int = 0, seat: int = 0) -> None:
        """Load the harness afresh, with the randomness of that episode and seat."""
        raise NotImplementedError


class Given(NamedTuple):
    """What the native module reads of a callable."""

    name: str
    ask: Callable[[str], str]
    reset: Callable[[int, int], None] | None = None


def as_word(player: Player) -> str:
    """The PLAYER, or for a callable the one that it takes the place of."""
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    if isinstance(player, ModelPlayer):
        aids = {"verifier": player.verifier, "filter": player.filter}
        return STAND_IN + "".join(f"+{aid}={os.fspath(it)}" for aid, it in aids.items() if it)
    if not callable(player):
        kind = type(player).__name__
        raise TypeError(f"a player is a PLAYER, a path, a callable or a ModelPlayer, not {kind}")
    return "human"


def given_model(model: Model, name: str | None = None) -> Given:
    name = name or getattr(model, "__name__", type(model).__name__)
    return Given(f"python:{name}", blocking(model))


def given_player(player: Player | None) -> Given | None:
    if player is None or isinstance(player, str | os.PathLike):
        return None
    if isinstance(player, ModelPlayer):
        return given_model(player.model, player.name)
    name, ask, _ = given_model(player)

    def act(observation: str) -> str:
        # Or what it draws would change a native game's episode.
        shared_random.give_back()
        return ask(observation)

    return Given(name, act, player.reset if isinstance(player, Agent) else None)


def given_players(players: Iterable[Player]) -> list[Given | None]:
    """Each under a name of its own, since that is how the native module finds it."""
    givens: list[Given | None] = []
    for number, given in enumerate(map(given_player, players), 1):
        if given and any(other and other.name == given.name for other in givens):
            given = given._replace(name=f"{given.name}#{number}")
        givens.append(given)
    return givens


def blocking(model: Model) -> Callable[[str], str]:
    """The model, waited for if it is async, and held to its type."""
    if not callable(model):
        raise TypeError(f"a model is a callable, not {type(model).__name__}")

    def ask(prompt: str) -> str:
        reply = model(prompt)
        text: object = _wait_for(reply) if isinstance(reply, Awaitable) else reply
        if not isinstance(text, str):
            raise TypeError(f"the callable returned {type(text).__name__}, but must return a str")
        return text.encode(errors="replace").decode()

    return ask


def _wait_for(reply: Awaitable[str]) -> str:
    import asyncio  # Slow to import, and every start of the command would pay.

    return asyncio.run(asyncio.wait_for(reply, None))
