from collections.abc import Callable

import pytest
import textarena
from samples import BOARD, GOOD

import roundpen


class Scripted(textarena.Agent):
    """Says these in turn, and the last from then on."""

    def __init__(self, *replies: str) -> None:
        self.replies, self.prompts = replies, []

    def __call__(self, observation: str) -> str:
        self.prompts.append(observation)
        return self.replies[min(len(self.prompts), len(self.replies)) - 1]


def invalid_moves(agent: Callable[[str], str]) -> list[bool]:
    env, agents = textarena.make("TicTacToe-v0"), [agent, roundpen.PolicyAgent(GOOD)]
    env.reset(num_players=2, seed=0)
    done = False
    while not done:
        player, observation = env.get_observation()
        done, _ = env.step(agents[player](observation))
    return [info["invalid_move"] for info in env.close()[1].values()]


@pytest.mark.parametrize("aided", [roundpen.VerifiedAgent, roundpen.FilteredAgent])
def test_a_stubborn_agent_makes_only_legal_moves_in_textarenas_loop(aided: type) -> None:
    assert invalid_moves(Scripted("[0]")) == [True, False]
    assert invalid_moves(aided(Scripted("[0]"), GOOD)) == [False, False]


def test_a_verified_agent_hears_of_its_refused_move() -> None:
    agent = Scripted("I take [0].", "Then [5].")
    assert roundpen.VerifiedAgent(agent, GOOD.read_text())(BOARD) == "[5]"
    assert BOARD in agent.prompts[0] and "refused" in agent.prompts[1]


def test_a_filtered_agent_sees_the_list_and_is_overruled_in_the_end() -> None:
    agent = Scripted("[0]")
    assert roundpen.FilteredAgent(agent, GOOD, retries=1)(BOARD) in ("[4]", "[5]")
    assert len(agent.prompts) == 2 and "[4]\n[5]" in agent.prompts[0]


def test_an_agents_exception_passes_through_and_play_goes_on() -> None:
    replies = [None, "[4]"]
    agent = roundpen.VerifiedAgent(lambda _: replies.pop(0).strip(), GOOD)
    with pytest.raises(AttributeError):
        agent(BOARD)
    assert agent(BOARD) == "[4]"


def test_a_harness_that_lacks_a_function_is_refused_at_once() -> None:
    with pytest.raises(roundpen.CompileError, match="is_legal_action"):
        roundpen.VerifiedAgent(Scripted("[0]"), "x = 1")


def with_checker(body: str) -> str:
    proposer = "def propose_action(board):\n    return '[4]'\n"
    return f"{proposer}def is_legal_action(board, action):\n    {body}\n"


@pytest.mark.parametrize("body", ["1 / 0", "while True: pass"])
def test_a_checker_that_fails_has_refused_however_often_it_has_failed(body: str) -> None:
    inner = Scripted("[0]")
    agent = roundpen.VerifiedAgent(inner, with_checker(body), retries=1, fuel="50ms")
    assert [agent(BOARD) for _ in range(5)] == ["[4]"] * 5
    assert len(inner.prompts) == 10 and "refused" in inner.prompts[-1]


def test_a_checker_that_failed_on_one_move_still_accepts_the_next() -> None:
    harness = with_checker("return {'[5]': True}[action]")
    assert roundpen.VerifiedAgent(Scripted("[0]", "[5]"), harness)(BOARD) == "[5]"


def test_a_harness_that_can_neither_check_nor_move_raises_its_fault() -> None:
    harness = "def propose_action(*_):\n    1 / 0\nis_legal_action = propose_action\n"
    with pytest.raises(roundpen.HarnessException, match="ZeroDivisionError"):
        roundpen.VerifiedAgent(Scripted("[5]"), harness)(BOARD)
