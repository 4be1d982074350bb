"""What reaches a library of a harness's text, and what its players see."""

import json
import threading
from typing import Any

import gymnasium
import numpy
import pettingzoo
import pytest
from gymnasium import spaces

import roundpen

HOSTILE = [
    *("", "null", "NaN", "[NaN]", "[Infinity]", "[1e999]", "true", "[true]", '"1"', "1 1", "0x1"),
    *("9" * 400, f"[{'9' * 400}]", "9" * 100_000, "[" * 1000, "[" * 100_000, "٣", "1_0", "+1"),
    *("int('1')", "[[0]]", "[0, 0, 0]", "{}", "\0"),
]
NESTED = spaces.Dict(move=spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(2)]))


class Recorder(gymnasium.Env):
    """One step, whose action it keeps."""

    observation_space = spaces.Discrete(1)

    def __init__(self, space: Any, received: list[Any]) -> None:
        self.action_space, self.received = space, received

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        return 0, {"answer": "a secret"}

    def step(self, action: Any) -> Any:
        self.received.append(action)
        return 0, 1.0, True, False, {}


def play(space: Any, actions: list[str]) -> tuple[Any, list[Any]]:
    received: list[Any] = []
    texts = iter(actions)

    def player(board: str) -> str:
        assert json.loads(board) == {"observation": 0}
        return next(texts)

    result = roundpen.play(lambda: Recorder(space, received), [player], matches=len(actions))
    return result.players[0], received


@pytest.mark.parametrize(
    ("space", "legal", "illegal"),
    [
        (spaces.Discrete(3, start=-1), ["-1", " 1\n"], ["2", "1.0", "1e0", "[1]", "01"]),
        (spaces.Discrete(10**12), ["999999999999"], ["1000000000000", "-1"]),
        (spaces.Box(-0.4, 0.4, (1,)), ["[0.4]", "[-0.4]", "[0]"], ["[0.41]", "0.1", '["0"]']),
        (spaces.Box(-numpy.inf, numpy.inf, (1,)), ["[1e30]"], ["[1e300]"]),
        (spaces.Box(0, 255, (1,), numpy.uint8), ["[255]"], ["[256]", "[-1]", "[1.0]", "[1.5]"]),
        (spaces.Box(0, 1, ()), ["0.5"], ["[0.5]", "2"]),
        (spaces.MultiDiscrete([2, 3]), ["[1, 2]"], ["[2, 1]", "[1]", "[true, 1]"]),
        (spaces.Text(3, min_length=2), ['"ab"'], ["ab", '"abcd"', '"a!"']),
        (
            NESTED,
            ['{"move": [1, [0, 1]]}'],
            ['{"move": [1, [0, 2]]}', '{"move": 9, "move": [1, [0, 1]]}', '{"move": [1]}'],
        ),
    ],
)
def test_only_members_of_the_space_reach_the_library(
    space: Any, legal: list[str], illegal: list[str]
) -> None:
    standing, received = play(space, illegal + HOSTILE)
    assert (standing.illegal_moves, received) == (len(illegal + HOSTILE), [])
    standing, received = play(space, legal)
    assert standing.illegal_moves == 0 and len(received) == len(legal)
    assert all(map(space.contains, received))


@pytest.mark.parametrize(
    "space", [spaces.Discrete(10**12), spaces.Box(-1, 1, (2, 2)), spaces.Text(4), NESTED]
)
def test_random_draws_varied_members_of_any_space_from_the_seed(space: Any) -> None:
    def drawn() -> list[Any]:
        received: list[Any] = []
        roundpen.play(lambda: Recorder(space, received), ["random"], matches=12)
        assert len(received) == 12 and all(map(space.contains, received))
        return [str(action) for action in received]

    assert drawn() == drawn() and len(set(drawn())) > 3


def test_a_right_checker_of_negative_actions_passes() -> None:
    source = (
        "import random\nLEGAL = ['-1', '0', '1']\n"
        "def propose_action(board): return random.choice(LEGAL)\n"
        "def is_legal_action(board, action): return action in LEGAL\n"
    )
    space = spaces.Discrete(3, start=-1)
    report = roundpen.evaluate(source, lambda: Recorder(space, []), envs=2, steps=100)
    assert (report.score, report.failures) == (1, [])


def test_a_space_that_cannot_be_checked_is_refused() -> None:
    with pytest.raises(ValueError, match="Sequence"):
        play(spaces.Sequence(spaces.Discrete(2)), ["[0]"])


def test_an_environment_that_cannot_be_copied_needs_a_callable() -> None:
    with pytest.raises(TypeError, match="pass a callable"):
        roundpen.play(Recorder(spaces.Discrete(2), [threading.Lock()]), ["random"])


class Race(pettingzoo.ParallelEnv):
    """Each is paid its action. The hare leaves after one round, and the tortoise after three."""

    possible_agents = ("hare", "tortoise")

    def observation_space(self, agent: str) -> Any:
        return spaces.Discrete(4)

    def action_space(self, agent: str) -> Any:
        return spaces.Discrete(1, start=10 if agent == "hare" else 1)

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self.agents, self.round = list(self.possible_agents), 0
        return dict.fromkeys(self.agents, 0), {}

    def step(self, actions: dict[str, int]) -> Any:
        assert list(actions) == self.agents
        self.round += 1
        done = {agent: self.round == (1 if agent == "hare" else 3) for agent in actions}
        self.agents = [agent for agent in actions if not done[agent]]
        return dict.fromkeys(actions, self.round), actions, done, dict.fromkeys(actions, False), {}


def test_agents_with_different_spaces_are_told_who_they_are_and_may_leave_early() -> None:
    def runner(board: str) -> str:
        return {"hare": "10", "tortoise": "1"}[json.loads(board)["agent"]]

    match = roundpen.play(Race(), [runner, runner], matches=2, details=True).match_details[0]
    assert (match["rewards"], match["turns"], match["ending"]) == ([10, 3], [1, 3], "finished")


def test_an_array_is_spelled_as_pythons_json_spells_it() -> None:
    rng = numpy.random.default_rng(0)
    floats = rng.normal(size=2000) * 10.0 ** rng.integers(-8, 20, 2000)
    odd = [0.0, -0.0, 1e-4, 1e15, 1.0, numpy.nan, -numpy.inf, True, -(2**63), 2**64, "é", None, []]
    for value in (floats.reshape(2, 10, -1).tolist(), floats.astype("float32").tolist(), odd):
        assert roundpen._native.array_json(value, json.dumps) == json.dumps(value)
