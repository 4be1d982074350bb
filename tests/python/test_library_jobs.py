"""Each job on a game of each library, from the command and from the functions."""

import json
from pathlib import Path
from typing import Any

import gymnasium
import pettingzoo
import pyspiel
import pytest
from samples import command, timeless

import roundpen

LAKE = "gymnasium:FrozenLake-v1"
TIC_TAC_TOE = ["pettingzoo:classic/tictactoe-v3", "openspiel:tic_tac_toe"]
FIRST = """\
import json

def policy(board):
    return str(json.loads(board).get("legal_actions", [0])[0])
"""
ILLEGAL = "def policy(board):\n    return '99'\n"
WITH_MOMENTUM = """\
import json

def policy(board):
    return "2" if json.loads(board)["observation"][-1] > 0 else "0"
"""


@pytest.mark.parametrize("game", TIC_TAC_TOE)
def test_tree_search_beats_random_play_alike_from_the_command_and_the_function(game: str) -> None:
    result = roundpen.play(game, ["mcts:40", "random"], matches=6)
    assert result.players[0].wins >= 4 and result.incidents == []
    same = command("play", "--game", game, "--player=mcts:40", "--player=random", "--matches=6")
    assert timeless(same) == timeless(result)


def test_tree_search_crosses_a_lake_that_random_play_falls_into() -> None:
    options = {"is_slippery": False, "desc": ["SFH", "FHF", "FFG"]}
    result = roundpen.play(LAKE, ["mcts:100", "random"], matches=4, game_options=options)
    searching, wandering = (it.mean_reward.value for it in result.players)
    assert searching == 1 > wandering
    flags = [f"--game-option={key}={json.dumps(value)}" for key, value in options.items()]
    players = "--player=mcts:100", "--player=random"
    assert timeless(command("play", "--game", LAKE, *players, "--matches=4", *flags)) == timeless(
        result
    )


@pytest.mark.parametrize("opponent", ["random", "mcts:5"])
@pytest.mark.parametrize("game", TIC_TAC_TOE)
def test_built_in_players_are_opponents(game: str, opponent: str, tmp_path: Path) -> None:
    path = tmp_path / "first.py"
    path.write_text(FIRST)
    report = roundpen.evaluate(path, game, mode="policy", episodes=4, opponent=opponent)
    assert (report.finished_episodes, report.failures) == (4, [])
    flags = "--mode=policy", "--episodes=4", f"--opponent={opponent}"
    same = command("eval", path, "--game", game, *flags)
    assert (same["mean_reward"], same["steps"]) == (report.mean_reward, report.steps)


@pytest.mark.parametrize(
    ("game", "options", "best"),
    [
        ("gymnasium:MountainCar-v0", {}, WITH_MOMENTUM),
        *((game, {"opponent": "random"}, FIRST) for game in TIC_TAC_TOE),
    ],
    ids=["gymnasium", "pettingzoo", "openspiel"],
)
def test_a_search_keeps_the_best_of_a_scripted_models_policies(
    game: str, options: Any, best: str, tmp_path: Path
) -> None:
    policies, run = iter([ILLEGAL, ILLEGAL, best]), tmp_path / "run"

    def scripted(prompt: str) -> str:
        return f"```python\n{next(policies, FIRST)}```"

    options = {"mode": "policy", "episodes": 2, "iterations": 3, **options}
    found = roundpen.synthesize(game, scripted, run, **options)
    assert found.code == best and not found.test.failures
    assert roundpen.report(run).pages > 0

    flags = [f"--{key}={value}" for key, value in options.items()]
    again = command(
        "synth", "--game", game, *flags, f"--model=replay:{run}", "--out", tmp_path / "again"
    )
    assert Path(again["harness"]).read_text() == best
    assert again["test"]["mean_reward"] == found.test.mean_reward


def test_quitting_early_does_not_pay_where_every_step_costs() -> None:
    def report(policy: str) -> Any:
        return roundpen.evaluate(policy, "gymnasium:MountainCar-v0", mode="policy", episodes=2)

    driving, idling, quitting = map(report, [WITH_MOMENTUM, FIRST, ILLEGAL])
    assert driving.mean_reward > idling.mean_reward == -200
    assert driving.score > idling.score > quitting.score
    assert quitting.mean_reward is None or quitting.mean_reward <= -200


def test_an_episode_that_is_cut_off_has_its_rewards_so_far() -> None:
    env = gymnasium.make("MountainCar-v0")
    result = roundpen.play(env, ["random"], matches=1, steps=7, details=True)
    assert (result.capped, result.match_details[0].rewards) == (1, [-7])


def test_an_agent_that_waits_for_its_turn_has_its_rewards_so_far() -> None:
    env = pettingzoo.make("aec", "classic/rps-v2")
    result = roundpen.play(env, [lambda _: "0", lambda _: "1"], matches=1, steps=4, details=True)
    assert result.match_details[0].rewards == [-2, 2]


@pytest.mark.parametrize("game", ["leduc_poker", "goofspiel(num_cards=3)"])
def test_a_bot_follows_the_match_and_not_the_simulations_of_its_opponent(game: str) -> None:
    bot = roundpen.BotPlayer(lambda _, player, seed: pyspiel.make_uniform_random_bot(player, seed))
    result = roundpen.play(f"openspiel:{game}", [bot, "mcts:10"], matches=4, openings="always")
    assert (result.matches, result.incidents) == (4, [])
