"""The games of Gymnasium, PettingZoo and OpenSpiel, through the package and its command."""

import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy
import pettingzoo
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts
from samples import REPOSITORY, command, timeless

import roundpen

CART_POLE = REPOSITORY / "examples" / "policies" / "cart_pole.py"
CONNECT_FOUR = "pettingzoo:classic/connect_four-v3"
FIRST_LISTED = """
import json

def policy(board):
    return str(json.loads(board)["legal_actions"][0])
"""
CHECKER = """
import json, random

def open_columns(board):
    top_row = json.loads(board)["observation"][0]
    return [str(column) for column, cell in enumerate(top_row) if not any(cell)]

def propose_action(board):
    return random.choice(open_columns(board))

def is_legal_action(board, action):
    return action in %s
"""


def always(action: str) -> str:
    return f"def policy(board):\n    return {action!r}\n"


def refusal(*arguments: object) -> str:
    ran = subprocess.run(["roundpen", *map(str, arguments)], capture_output=True, text=True)
    assert ran.returncode == 2 and "Traceback" not in ran.stderr, ran.stderr
    return ran.stderr


def test_random_play_gives_each_librarys_own_rewards() -> None:
    games = [f"gymnasium:{it}" for it in ("Pendulum-v1", "Taxi-v4", "Blackjack-v1")]
    games += [f"pettingzoo:classic/{it}" for it in ("rps-v2", "leduc_holdem-v4", "hanabi-v5")]
    games += [f"openspiel:{it}" for it in ("kuhn_poker", "goofspiel", "negotiation", "crossword")]
    check = [sys.executable, REPOSITORY / "checks" / "libraries.py", "--seeds=1", *games]
    ran = subprocess.run(check, capture_output=True, text=True)
    assert "10 of 10 games" in ran.stdout, ran.stdout + ran.stderr


def test_a_checker_that_ignores_full_columns_is_caught_and_a_right_one_passes() -> None:
    lazy = roundpen.evaluate(CHECKER % "list('0123456')", CONNECT_FOUR, envs=2, steps=150)
    caught = lazy.failures[0]
    assert caught.kind == "false-accept"
    assert int(caught.action) not in json.loads(caught.observation)["legal_actions"]
    right = roundpen.evaluate(CHECKER % "open_columns(board)", CONNECT_FOUR, envs=2, steps=150)
    assert (right.score, right.failures, right.get("inconclusive")) == (1, [], None)


def test_rewards_are_summed_and_truncation_is_an_ordinary_end() -> None:
    arguments = "--game=gymnasium:CartPole-v1", "--mode=policy", "--episodes=2", "--details"
    report = command("eval", CART_POLE, *arguments, "--game-option=max_episode_steps=70")
    assert (report["mean_reward"], report["failures"]) == (70, [])
    assert {(it["ending"], it["reason"]) for it in report["episode_details"]} == {
        ("finished", "truncated")
    }


def test_scores_rank_policies_with_no_range_from_the_user() -> None:
    def score(harness: Any) -> float:
        return roundpen.evaluate(harness, "gymnasium:CartPole-v1", mode="policy", episodes=2).score

    assert score(CART_POLE) > score(always("0")) > score(always("2"))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("gymnasium:Taxi-v4", lambda: gymnasium.make("Taxi-v4")),
        (CONNECT_FOUR, lambda: pettingzoo.make("aec", "classic/connect_four-v3")),
        ("openspiel:leduc_poker", lambda: pyspiel.load_game("leduc_poker")),
    ],
)
def test_a_librarys_object_and_its_maker_play_as_its_name_does(name: str, make: Any) -> None:
    def episodes(game: Any) -> Any:
        report = roundpen.evaluate(FIRST_LISTED, game, mode="policy", episodes=3, details=True)
        assert not report.failures
        return report.episode_details

    state = random.getstate()
    assert episodes(name) == episodes(make()) == episodes(make)
    assert random.getstate() == state


def test_threads_change_no_result() -> None:
    def report(threads: int) -> Any:
        options: Any = {"mode": "policy", "episodes": 8, "details": True, "threads": threads}
        return timeless(roundpen.evaluate(FIRST_LISTED, "openspiel:pig", steps=40, **options))

    assert report(1)["episode_details"] == report(3)["episode_details"]


@pytest.mark.parametrize(
    "game",
    [
        "gymnasium:FrozenLake-v1",
        "gymnasium:Pendulum-v1",
        CONNECT_FOUR,
        "pettingzoo:classic/rps-v2",
        "openspiel:goofspiel(num_cards=4)",
    ],
)
def test_games_keep_the_contract_and_their_copies_are_independent(game: str) -> None:
    result = command("check", game, "--episodes=2", "--steps=8")
    assert (result.get("violation"), result["copies_state"]) == (None, True)


def test_the_rules_come_from_the_library_and_the_board_is_json() -> None:
    shown = command("games", "gymnasium:MountainCar-v0", "--seed=3")
    env = gymnasium.make("MountainCar-v0")
    assert json.loads(shown["observation"]) == {"observation": env.reset(seed=3)[0].tolist()}
    assert env.unwrapped.__doc__.split("\n\n")[1].split("\n")[0].strip() in shown["rules"]
    assert "Discrete(3)" in shown["rules"] and "Version History" not in shown["rules"]

    shown = command("games", "pettingzoo:classic/tictactoe-v3")
    board = {"observation": [[[0, 0]] * 3] * 3, "legal_actions": list(range(9))}
    assert json.loads(shown["observation"]) == board
    documented = sys.modules[
        type(pettingzoo.make("aec", "classic/tictactoe-v3").unwrapped).__module__
    ]
    assert max(str(documented.__doc__).splitlines(), key=len) in shown["rules"]

    rules = command("games", "openspiel:goofspiel", "--game-option=num_cards=3")["rules"]
    assert "num_cards=3" in rules and '"imp_info"' in rules and "Licensed" not in rules


def test_a_librarys_games_are_listed() -> None:
    listed = command("games", "openspiel", "--search=goofspiel")
    assert (listed["name"], listed["min_players"]) == ("openspiel:goofspiel", 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gymnasium:CartPol-v1"], "CartPole"),
        (["gymnasium:CartPole-v1", "--game-option=colour=red"], "colour"),
        (["gymnasium:CartPole-v1", "--game-fuel=1s"], "runs natively"),
        (["pettingzoo:classic/tictactoe-v1"], "v3"),
        (["openspiel:tictactoe"], "Did you mean tic_tac_toe?"),
        (["openspiel:mfg_garnet"], "mean-field"),
        (["openspiel:tarok(rng_seed=3)"], "--seed"),
    ],
)
def test_a_wrong_name_or_option_is_refused_with_its_cause(arguments: list[str], cause: str) -> None:
    assert cause in refusal("games", *arguments)


def test_a_missing_library_names_its_extra(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(roundpen.HostError, match=r"pip install 'roundpen\[openspiel\]'"):
        roundpen.evaluate(FIRST_LISTED, "openspiel:nim")


def boards_seen(game: Any, first_move: str, seed: int = 0) -> list[str]:
    """What player 1 sees when it is asked for its first move."""
    seen = []

    def first(board: str) -> str:
        return first_move

    def second(board: str) -> str:
        seen.append(board)
        return "?"

    roundpen.play(game, [first, second], matches=2, seed=seed, openings="never")
    return seen


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("openspiel:matrix_rps", ["Rock", "Paper"]),
        ("openspiel:goofspiel", ["[P0]Bid: 1", "[P0]Bid: 9"]),
        ("pettingzoo:classic/rps-v2", ["0", "1"]),
    ],
)
def test_a_simultaneous_move_is_not_shown_to_the_next_player(game: str, moves: list[str]) -> None:
    one, other = (boards_seen(game, move) for move in moves)
    assert len(one) == 2 and one == other


def test_a_player_of_openspiel_sees_its_own_card_alone() -> None:
    by_card: dict[int, set[str]] = {}
    for seed in range(12):
        state, rng = pyspiel.load_game("kuhn_poker").new_initial_state(), random.Random(seed)
        while state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        board = boards_seen("openspiel:kuhn_poker", "Pass", seed)[0]
        by_card.setdefault(state.history()[1], set()).add(board)
    assert [len(boards) for boards in by_card.values()] == [1, 1, 1]
    assert len(set.union(*by_card.values())) == 3


def test_a_search_resumes_replays_and_gives_a_policy_for_the_librarys_loop(tmp_path: Path) -> None:
    prompts = []

    def scripted(prompt: str) -> str:
        prompts.append(prompt)
        return f"```python\n{always('0') if len(prompts) < 2 else CART_POLE.read_text()}```"

    game, run = "gymnasium:CartPole-v1", tmp_path / "run"
    options: Any = {"mode": "policy", "episodes": 2, "game_options": {"max_episode_steps": 50}}
    found = roundpen.synthesize(game, scripted, run, iterations=2, **options)
    assert found.code == CART_POLE.read_text() and "Discrete(2)" in prompts[0]
    calls = len(prompts)
    assert roundpen.synthesize(game, scripted, run, iterations=2, **options).code == found.code
    assert len(prompts) == calls

    flags = f"--game={game}", "--mode=policy", "--episodes=2", "--game-option=max_episode_steps=50"
    again = tmp_path / "again"
    command("synth", *flags, "--iterations=2", f"--model=replay:{run}", f"--out={again}")
    assert (again / "harness.py").read_text() == found.code
    assert roundpen.report(run).pages > 0

    env = gymnasium.make("CartPole-v1")
    act = roundpen.EnvPolicy(run, env)
    observation, _ = env.reset(seed=0)
    for _ in range(200):
        observation, _, terminated, _, _ = env.step(act(observation))
        assert not terminated


def test_build_measures_a_component_on_a_librarys_game(tmp_path: Path) -> None:
    source, out = CART_POLE.with_suffix(".rs"), tmp_path / "policy.wasm"
    built = command("build", source, "-o", out, "--game=gymnasium:CartPole-v1", "--episodes=2")
    assert built["report"]["mean_reward"] == 500


def test_a_policy_drops_into_both_of_pettingzoos_loops() -> None:
    env = pettingzoo.make("aec", "classic/connect_four-v3")
    act, totals = roundpen.EnvPolicy(FIRST_LISTED, env), {}
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, totals[agent], *_ = env.last()
        env.step(act(observation))
    assert totals == {"player_0": 1, "player_1": -1}

    parallel = pettingzoo.make("parallel", "classic/rps-v2")
    observations, _ = parallel.reset(seed=0)
    assert roundpen.EnvPolicy(always("2"), parallel)(observations) == dict.fromkeys(totals, 2)
    with pytest.raises(roundpen.IllegalAction, match="from 0 to 2"):
        roundpen.EnvPolicy(always("3"), parallel)(observations)


def test_a_policy_is_a_bot_in_openspiels_loop() -> None:
    bots = [roundpen.as_bot(FIRST_LISTED, player) for player in range(2)]
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    assert pyspiel.evaluate_bots(state, bots, 0) == [1, -1]


def test_openspiels_bots_are_opponents() -> None:
    game, rng = pyspiel.load_game("tic_tac_toe"), numpy.random.RandomState(0)
    searcher = mcts.MCTSBot(game, 2, 100, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    report = roundpen.evaluate(FIRST_LISTED, game, mode="policy", episodes=4, opponent=searcher)
    assert not report.failures and report.mean_reward < 0

    # This bot follows the game by itself, and fails unless it hears of every action and card.
    follower = roundpen.BotPlayer(pyspiel.make_stateful_random_bot)
    result = roundpen.play("openspiel:leduc_poker", [follower, "random"], matches=10)
    assert (result.matches, result.incidents) == (10, [])

    with pytest.raises(TypeError, match="only play a game of OpenSpiel's"):
        roundpen.play("tic-tac-toe", [follower, "random"], matches=2)


def test_the_manuals_examples_run(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(REPOSITORY)
    page = Path("docs/libraries.md").read_text()
    lines = re.findall(r"^roundpen (?!synth).*", page, re.MULTILINE)
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert lines and blocks
    for line in lines:
        subprocess.run(shlex.split(line, comments=True), check=True, capture_output=True)
    exec("".join(blocks), {})
