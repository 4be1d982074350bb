"""Callables as players and opponents. The models are scripted, and prove only plumbing."""

import random
from pathlib import Path

import pytest
import textarena
from samples import GAME, GOOD, scripted_model, timeless

import roundpen


def free(observation: str) -> list[str]:
    return [f"[{c}]" for c in observation.rpartition("Board:")[2] if c.isdigit()]


def first_free(observation: str) -> str:
    return free(observation)[0]


def stubborn(prompt: str) -> str:
    return "I like the corner. <move>[0]</move>"


def test_an_agent_plays_as_the_same_code_does_in_the_sandbox(tmp_path: Path) -> None:
    twin = tmp_path / "twin.py"
    twin.write_text(f"{GOOD.read_text()}\ndef policy(board):\n    return legal_actions(board)[0]\n")
    ours, theirs = (roundpen.play(GAME, [it, GOOD], matches=12) for it in (first_free, twin))
    assert ours.players[0].player == "python:first_free" and not ours.incidents
    assert timeless(ours.players[0], "player") == timeless(theirs.players[0], "player")
    ours, theirs = (
        roundpen.evaluate(GOOD, GAME, opponent=it, steps=30) for it in (first_free, twin)
    )
    assert timeless(ours) == timeless(theirs)


def test_our_own_agents_are_reset_for_each_episode_and_seat() -> None:
    ours, theirs = (
        roundpen.play(GAME, [it, GOOD], matches=12, details=True)
        for it in (roundpen.PolicyAgent(GOOD), GOOD)
    )
    assert ours.match_details == theirs.match_details


def test_two_callables_of_one_name_stay_apart() -> None:
    result = roundpen.play(GAME, [lambda it: first_free(it), lambda _: "[9]"], matches=4)
    standings = [(it.player, it.illegal_moves) for it in result.players]
    assert standings == [("python:<lambda>", 0), ("python:<lambda>#2", 4)]


@pytest.mark.parametrize("aid", ["verifier", "filter"])
def test_a_model_plays_alone_or_with_a_harness_and_its_run_resumes(
    aid: str, tmp_path: Path
) -> None:
    players = [roundpen.ModelPlayer(stubborn, **{aid: GOOD}), roundpen.ModelPlayer(stubborn)]
    result = roundpen.play(GAME, players, matches=4, out=tmp_path)
    assert result.players[0].player == f"python:stubborn+{aid}={GOOD}"
    assert [it.illegal_moves for it in result.players] == [0, 4]
    mute = [it._replace(model=lambda _: str(1 / 0), name="stubborn") for it in players]
    assert roundpen.play(GAME, mute, matches=4, out=tmp_path).players == result.players


def test_a_policy_is_searched_against_a_callable(tmp_path: Path) -> None:
    seen = []
    options = {"mode": "policy", "episodes": 4, "iterations": 1}
    opponent = lambda it: seen.append(it) or first_free(it)  # noqa: E731
    found = roundpen.synthesize(GAME, scripted_model, tmp_path, opponent=opponent, **options)
    assert seen and found.test.finished_episodes > 0


def test_a_list_of_opponents_joins_the_league(tmp_path: Path) -> None:
    options = {"mode": "policy", "episodes": 10, "iterations": 1}
    league = [first_free, "random"]
    found = roundpen.synthesize(GAME, scripted_model, tmp_path, opponent=league, **options)
    assert [it.player for it in found.baselines][-2:] == ["mcts:1000", "opponent 1"]


@pytest.mark.parametrize("wrap", [lambda it: it, roundpen.ModelPlayer])
def test_what_a_player_raises_is_raised(wrap: type) -> None:
    broken = wrap(lambda _: str(1 / 0))
    with pytest.raises(ZeroDivisionError):
        roundpen.play(GAME, [broken, GOOD])
    with pytest.raises(ZeroDivisionError):
        list(roundpen.evaluate_many([GOOD] * 3, GAME, opponent=broken))
    with pytest.raises(TypeError, match="returned NoneType"):
        roundpen.evaluate(GOOD, GAME, opponent=wrap(lambda _: None))
    with pytest.raises(TypeError, match="not int"):
        roundpen.play(GAME, [wrap(7), GOOD])


def test_an_agent_draws_from_the_callers_random_and_not_from_a_native_games() -> None:
    drawn = []
    random.seed(5)
    agent = lambda it: drawn.append(random.random()) or first_free(it)  # noqa: E731
    roundpen.play(lambda: textarena.make("TicTacToe-v0"), [agent, GOOD], matches=2)
    dice = random.Random(5)
    assert drawn and drawn == [dice.random() for _ in drawn]
