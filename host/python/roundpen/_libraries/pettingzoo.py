"""PettingZoo's environments, of both its interfaces."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pettingzoo
from gymnasium.utils import EzPickle
from pettingzoo.env_registry.exceptions import FailedToImport, PettingZooRegistryError

from roundpen_guest import BadOption, Ending

from .boards import Seat
from .env_game import EnvGame, Maker
from .env_rules import describe
from .game import small_seed
from .rules import documentation_of


class _AgentsGame(EnvGame):
    """Players are numbered in the order of `possible_agents`."""

    def __init__(self, name: str, rules: str, seats: list[Seat], maker: Maker) -> None:
        super().__init__(name, rules, seats, maker)
        self._numbers = {seat.agent: number for number, seat in enumerate(seats)}


class TurnTakingGame(_AgentsGame):
    def _begin(self, seed: int) -> None:
        self._env.reset(seed=small_seed(seed))
        self._is_over = False
        if self._advance():
            raise RuntimeError("the episode is over before its first action")

    def step(self, action: str) -> Ending | None:
        self._env.step(self._read(action))
        return self._advance()

    def observe(self, player: int) -> str:
        seat, env = self._seats[player], self._env
        if self._is_over or player == self._player or seat.agent not in env.agents:
            return self._boards[player][0]
        return seat.board(env.observe(seat.agent), env.infos[seat.agent], may_move=False)[0]

    def rewards_so_far(self) -> list[float]:
        """An agent collects its rewards only on its turn, so the others may still be owed some."""
        totals = super().rewards_so_far()
        for agent in self._env.agents:
            if agent != self._env.agent_selection:
                totals[self._numbers[agent]] += float(self._env._cumulative_rewards[agent])
        return totals

    def _advance(self) -> Ending | None:
        """Goes on to the next agent that acts. One that is done takes a last, empty step."""
        env, retired, was_truncated = self._env, set(), False
        while env.agents:
            player = self._numbers[env.agent_selection]
            if player in retired:
                raise RuntimeError(f"{env.agent_selection} is done, but stays among the agents")
            observation, reward, terminated, truncated, info = env.last()
            is_done = terminated or truncated
            self._returns[player] += float(reward)
            board = self._seats[player].board(observation, info, not is_done)
            if not is_done:
                self._give_turn(player, board)
                return None
            self._boards[player] = board
            retired.add(player)
            was_truncated |= not terminated
            env.step(None)
        self._is_over = True
        return self._ending(was_truncated)


class ParallelGame(_AgentsGame):
    """Asks the agents one by one, and gives the environment their actions only once it has all."""

    _chosen: tuple[Any, ...]

    def _begin(self, seed: int) -> None:
        self._show(*self._env.reset(seed=small_seed(seed)))
        self._begin_round()

    def step(self, action: str) -> Ending | None:
        # A new tuple and not a longer list, since copies of the game share it.
        self._chosen = (*self._chosen, self._read(action))
        if len(self._chosen) < len(self._movers):
            self._player = self._movers[len(self._chosen)]
            return None
        agents = (self._seats[player].agent for player in self._movers)
        actions = dict(zip(agents, copy.deepcopy(self._chosen), strict=True))
        observations, rewards, terminations, _, infos = self._env.step(actions)
        for agent, reward in rewards.items():
            self._returns[self._numbers[agent]] += float(reward)
        self._show(observations, infos)
        if not self._env.agents:
            return self._ending(truncated=not all(terminations.values()))
        self._begin_round()
        return None

    def _show(self, observations: dict[Any, Any], infos: dict[Any, Any]) -> None:
        for player, seat in enumerate(self._seats):
            if seat.agent in observations:
                seen = observations[seat.agent], infos.get(seat.agent)
                self._boards[player] = seat.board(*seen, seat.agent in self._env.agents)

    def _begin_round(self) -> None:
        """An agent whose mask allows nothing sits the round out."""
        players = (self._numbers[agent] for agent in self._env.agents)
        self._movers = [player for player in players if self._boards[player][1] != []]
        if not self._movers:
            raise RuntimeError("the episode goes on, but no agent has an action")
        self._chosen, self._player = (), self._movers[0]


def seats_of(env: Any) -> list[Seat]:
    if not getattr(env, "possible_agents", None):
        raise BadOption("the environment has no possible_agents, so its players cannot be seated")
    spaces = [(env.observation_space(it), env.action_space(it)) for it in env.possible_agents]
    # A harness plays any seat, and must know which where their spaces differ.
    differ = any(pair != spaces[0] for pair in spaces)
    pairs = zip(env.possible_agents, spaces, strict=True)
    return [Seat(agent, pair, differ) for agent, pair in pairs]


def _game(sample: Any, maker: Maker, settings: dict[str, Any]) -> EnvGame:
    inner, seats = sample.unwrapped, seats_of(sample)
    is_parallel = isinstance(sample, pettingzoo.ParallelEnv)
    turns = f"The players, from 0, are the agents {', '.join(str(it.agent) for it in seats)}."
    if is_parallel:
        turns += " They act at the same time: none sees another's action before it has chosen."
    bases = [pettingzoo.AECEnv, pettingzoo.ParallelEnv, EzPickle]
    rules = describe(seats, documentation_of(inner, bases, with_module=True), settings, turns)
    name = getattr(inner, "metadata", {}).get("name") or type(inner).__name__
    return (ParallelGame if is_parallel else TurnTakingGame)(name, rules, seats, maker)


def _maker(name: str, options: dict[str, Any]) -> Maker:
    """The parallel form if there is one. The other may show an agent the moves before its own."""
    try:
        pettingzoo.spec("parallel", name)
    except PettingZooRegistryError:
        return Maker(partial(pettingzoo.make, "aec", name, **options), reuses=True)
    return Maker(partial(pettingzoo.make, "parallel", name, **options), reuses=True)


def by_name(name: str, options: dict[str, Any]) -> EnvGame:
    maker = _maker(name, options)
    with contextlib.closing(maker.make()) as sample:
        return _game(sample, maker, options)


def is_game(value: object) -> bool:
    return isinstance(value, pettingzoo.AECEnv | pettingzoo.ParallelEnv)


def by_object(sample: Any, make: Callable[[], Any] | None) -> EnvGame:
    return _game(sample, Maker.of_object(sample, make), {})


def listings() -> Iterator[tuple[str, int, int, str | None]]:
    for name, spec in {**pettingzoo.aec_registry, **pettingzoo.parallel_registry}.items():
        try:
            with contextlib.closing(_maker(name, {}).make()) as env:
                yield name, len(env.possible_agents), len(env.possible_agents), None
        except (FailedToImport, ImportError, OSError):
            yield name, 2, 2, f"needs what pettingzoo[{spec.namespace}] installs"
