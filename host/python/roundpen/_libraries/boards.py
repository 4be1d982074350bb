"""What a player of Gymnasium or PettingZoo sees, as JSON text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .actions import Actions
from .game import to_json

_MASK = "action_mask"

Board = tuple[str, list[int] | None]
"""The text, and the legal actions if there is a mask."""


class Seat(NamedTuple):
    """One agent's side of an environment."""

    agent: Any
    observation_space: Any
    actions: Actions
    is_named: bool = False
    """Whether boards say which agent it is. Only agents with different spaces need that."""

    def board(self, observation: Any, info: Any, may_move: bool = True) -> Board:
        """Of `info` only the mask is shown, since the rest may be anything, secrets included."""
        mask = None
        if self.actions.is_discrete:
            if isinstance(observation, dict) and _MASK in observation:
                mask, observation = observation[_MASK], _without_mask(observation)
            elif info:
                mask = info.get(_MASK)
        name = f', "agent": {to_json(str(self.agent))}' if self.is_named else ""
        shown = to_json(observation.tolist() if type(observation) is np.ndarray else observation)
        if mask is None:
            return f'{{"observation": {shown}{name}}}', None
        # Some environments give every agent the mask of the one to move.
        legal = self._legal(mask) if may_move else []
        return f'{{"observation": {shown}, "legal_actions": {legal}{name}}}', legal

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
