"""Harnesses in the loops of Gymnasium, PettingZoo and OpenSpiel."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from ._harness import Harness, load
from ._libraries import adapter_of
from ._source import Code
from .options import Limits

if TYPE_CHECKING:
    from typing_extensions import Unpack


class EnvPolicy:
    """A harness as a function from an environment's observation to what its `step` takes.

    It raises the harness's faults, and `IllegalAction` for an action outside the space or the mask.
    """

    def __init__(self, harness: Code, env: Any, **limits: Unpack[Limits]) -> None:
        """`env` is Gymnasium's or PettingZoo's. Each of its agents gets a sandbox of its own."""
        seats_of = getattr(adapter_of(env), "seats_of", None)
        if seats_of is None:
            raise TypeError(f"{type(env).__name__} is no environment of Gymnasium or PettingZoo")
        self._env = env
        self._players: dict[Any, tuple[Any, Harness]] = {
            seat.agent: (seat, load(harness, **limits)) for seat in seats_of(env)
        }
        self._is_parallel = isinstance(
            env, getattr(sys.modules.get("pettingzoo"), "ParallelEnv", ())
        )
        self.reset()

    def reset(self, seed: int = 0) -> None:
        """Load the harness afresh, with the randomness that it has in that episode of `eval`."""
        for number, (_, harness) in enumerate(self._players.values()):
            harness.reset(seed, number)

    def __call__(self, observation: Any, info: Any = None) -> Any:
        """For a parallel environment, both arguments and the result are dicts by agent."""
        env = self._env
        if None in self._players:
            return self._act(None, observation, info)
        if self._is_parallel:
            chosen = {it: self._act(it, observation[it], (info or {}).get(it)) for it in env.agents}
            return {agent: action for agent, action in chosen.items() if action is not None}
        agent = env.agent_selection
        if env.terminations[agent] or env.truncations[agent]:
            return None
        return self._act(agent, observation, env.infos[agent] if info is None else info)

    def _act(self, agent: Any, observation: Any, info: Any) -> Any:
        seat, harness = self._players[agent]
        board, mask = seat.board(observation, info)
        return None if mask == [] else seat.actions.read(harness.policy(board), mask)


def as_bot(harness: Code, player: int, **limits: Unpack[Limits]) -> Any:
    """A harness as a `pyspiel.Bot` for that player. It raises as an `EnvPolicy` does."""
    from ._libraries.openspiel_bots import HarnessBot

    loaded = load(harness, **limits)
    loaded.reset(0, player)
    return HarnessBot(loaded.policy, loaded.reset, player)
