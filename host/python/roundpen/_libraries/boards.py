"""What a player of Gymnasium or PettingZoo sees, as JSON text."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy import ndarray

from .._native import array_json
from .actions import Actions
from .game import to_json

_MASK = "action_mask"

Board = tuple[str, list[int] | None]
"""The text, and the legal actions if there is a mask."""


class Seat:
    """One agent's side of an environment."""

    def __init__(self, agent: Any, spaces: tuple[Any, Any], is_named: bool = False) -> None:
        """`spaces` are those of observations and of actions. `is_named` puts `agent` in boards."""
        self.agent, self.is_named = agent, is_named
        self.observation_space, self.actions = spaces[0], Actions(spaces[1])
        self._end = f', "agent": {to_json(str(agent))}}}' if is_named else "}"

    def board(self, observation: Any, info: Any, may_move: bool = True) -> Board:
        """Of `info` only the mask is shown, since the rest may be anything, secrets included."""
        mask = info.get(_MASK) if info and self.actions.is_discrete else None
        if isinstance(observation, dict) and _MASK in observation and self.actions.is_discrete:
            mask, observation = observation[_MASK], _without_mask(observation)
        if type(observation) is ndarray:
            observation = observation.tolist()
        shown = array_json(observation, to_json)
        if mask is None:
            return f'{{"observation": {shown}{self._end}', None
        # Some environments give every agent the mask of the one to move.
        legal = self._legal(mask) if may_move else []
        return f'{{"observation": {shown}, "legal_actions": {legal}{self._end}', legal

    def _legal(self, mask: Any) -> list[int]:
        space = self.actions.space
        if np.size(mask) != space.n:
            raise ValueError(f"the action mask has {np.size(mask)} entries, for {space}")
        return [int(space.start) + index for index in np.flatnonzero(mask).tolist()]

    def shown_space(self) -> Any:
        """The space of a board's `observation`."""
        parts = getattr(self.observation_space, "spaces", None)
        is_masked = self.actions.is_discrete and isinstance(parts, Mapping) and _MASK in parts
        return _without_mask(self.observation_space) if is_masked else self.observation_space


def _without_mask(observation: Mapping[str, Any]) -> Any:
    rest = {key: value for key, value in observation.items() if key != _MASK}
    return rest["observation"] if rest.keys() == {"observation"} else rest
