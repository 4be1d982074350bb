"""Agents for TextArena's own loop: callables from an observation to an action."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, ClassVar

from . import _native
from ._harness import load
from ._players import Agent, Model, named
from ._request import Request
from ._source import Code, native_code
from .options import Limits

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PolicyAgent(Agent):
    """Plays `policy`, or else `propose_action`. It raises the harness's faults."""

    def __init__(self, harness: Code, **limits: Unpack[Limits]) -> None:
        self._harness = load(harness, **limits)

    def reset(self, seed: int = 0, seat: int = 0) -> None:
        self._harness.reset(seed, seat)

    def __call__(self, observation: str) -> str:
        return self._harness.policy(observation)


class _AidedAgent(Agent):
    _ROLE: ClassVar[str]

    def __init__(
        self, agent: Model, harness: Code, *, retries: int = 3, **limits: Unpack[Limits]
    ) -> None:
        """After `retries` more refused moves, the harness moves for the agent."""
        self.agent = agent
        self._harness, self._retries, self._limits = harness, retries, limits
        self._episode = 0, 0
        self._started = False
        # Each process has its own seat, since a seat's thread does not survive a fork.
        self._seats = {os.getpid(): self._sit()}

    def reset(self, seed: int = 0, seat: int = 0) -> None:
        self._episode, self._started = (seed, seat), False

    def __call__(self, observation: str) -> str:
        # An exception ends a seat for good, so it is put back only after a move.
        seat = self._seats.pop(os.getpid(), None)
        goes_on = seat is not None and self._started
        seat = seat or self._sit()
        action = seat.act(observation, None if goes_on else self._episode)
        self._seats[os.getpid()], self._started = seat, True
        return action

    def _sit(self) -> _native.Agent:
        request = Request(Limits, self._limits)
        request.players = [(named(self.agent), self._ROLE, native_code(self._harness))]
        return _native.Agent(request, self._retries)


class VerifiedAgent(_AidedAgent):
    """Asks an agent again whenever `is_legal_action` refuses its move."""

    _ROLE = "verifier"


class FilteredAgent(_AidedAgent):
    """Shows an agent the harness's `legal_actions`, and plays only one of those."""

    _ROLE = "filter"
