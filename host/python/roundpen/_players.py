"""Python callables as models and as players."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Protocol, TypeAlias, cast

from ._source import Code, NativeCode, Source, native_code, path_or_source
from ._table import shared_random

Model: TypeAlias = Callable[[str], str | Awaitable[str]]
"""From a prompt to the reply, or for an agent from an observation to the action."""


class ModelPlayer(NamedTuple):
    """A model as a player: it gets `play`'s prompt, and its move is read from its reply."""

    model: Model
    verifier: Code | None = None
    """As for `MODEL+verifier=`, so a `str` is a path. Code in memory is a `Source`."""
    filter: Code | None = None
    name: str | None = None
    """Results and runs call it `python:NAME`. By default it is the callable's own."""


class Bot(Protocol):
    """A `pyspiel.Bot`."""

    def restart(self) -> None: ...
    def step(self, state: Any) -> Any: ...


Player: TypeAlias = str | os.PathLike[str] | Source | Model | ModelPlayer | Bot
"""A PLAYER of the command, a harness, an agent, a model, or one of OpenSpiel's bots."""


class Agent:
    """An agent of ours, which `play` resets before each episode."""

    def reset(self, seed: int = 0, seat: int = 0) -> None:
        """Load the harness afresh, with the randomness of that episode and seat."""
        raise NotImplementedError


class BotPlayer(Agent):
    """OpenSpiel's bots as a player. `make_bot(game, player, seed)` makes one for each episode."""

    def __init__(self, make_bot: Callable[[Any, int, int], Bot], name: str | None = None) -> None:
        self._make_bot = make_bot
        self.__name__ = name or getattr(make_bot, "__name__", "bot").replace("<lambda>", "bot")
        # By thread and seat, since one opponent takes all the other seats of each rollout.
        self._seated: dict[tuple[int, int], Any] = {}

    def reset(self, seed: int = 0, seat: int = 0) -> None:
        from ._libraries.openspiel_bots import SeatedBot

        self._seated[threading.get_ident(), seat] = SeatedBot(self._make_bot, seed, seat)

    def __call__(self, observation: str) -> str:
        seat = json.loads(observation)["player"]
        return str(self._seated[threading.get_ident(), seat].act(observation))


class Named(NamedTuple):
    """What the native module reads of a callable."""

    name: str
    ask: Callable[[str], str]
    reset: Callable[[int, int], None] | None = None


def named(model: Model, name: str | None = None) -> Named:
    name = name or getattr(model, "__name__", type(model).__name__)
    return Named(f"python:{name}", blocking(model))


def native_player(player: Player) -> NativeCode | tuple[Named, str, NativeCode | None]:
    """A PLAYER, a harness in memory, or a callable with its role and its harness."""
    if isinstance(player, str | os.PathLike | Source):
        return player if isinstance(player, str) else native_code(player)
    if isinstance(player, ModelPlayer):
        model, aids = named(player.model, player.name), (player.verifier, player.filter)
        if all(aids):
            raise ValueError("a model takes one verifier or one filter")
        for role, harness in zip(("verifier", "filter"), aids, strict=True):
            if harness:
                return model, role, native_code(path_or_source(harness))
        return model, "model", None
    if isinstance(player, getattr(sys.modules.get("pyspiel"), "Bot", ())):
        bot = cast(Bot, player)
        player = BotPlayer(lambda *_: bot, type(bot).__name__)
    if not callable(player):
        kinds = "a PLAYER, a path, a Source, a callable, a ModelPlayer or an OpenSpiel bot"
        raise TypeError(f"a player is {kinds}, not {type(player).__name__}")
    name, ask, _ = named(player)

    def act(observation: str) -> str:
        # Draws from a native game's `random` would change its episode, so use the caller's.
        shared_random.give_back()
        return ask(observation)

    return Named(name, act, player.reset if isinstance(player, Agent) else None), "agent", None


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
