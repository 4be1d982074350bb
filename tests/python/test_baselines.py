"""The built-in players, round robins and unbounded rewards, on games that run natively."""

import math
from typing import Any

import pytest
import textarena

import roundpen


class Toll:
    """Each step costs 1, and the third [go 1] ends the episode."""

    num_players, reward_range = 1, (-math.inf, math.inf)

    def reset(self, num_players: int, seed: int | None) -> None:
        self.left, self.paid = 3, 0

    def get_observation(self) -> tuple[int, str]:
        return 0, f"Say [go 0] or [go 1]. {self.left} to go, {self.paid} paid."

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        if action not in ("[go 0]", "[go 1]"):
            raise roundpen.IllegalAction("no such action")
        self.left, self.paid = self.left - (action == "[go 1]"), self.paid + 1
        return not self.left, {}

    def close(self) -> list[int]:
        return [-self.paid]


def test_mcts_finds_the_best_reward_of_an_unbounded_native_game() -> None:
    searcher, chance = roundpen.play(Toll, ["mcts:100", "random"], matches=10).players
    assert searcher.mean_reward and searcher.mean_reward.value == -3
    assert chance.mean_reward and chance.mean_reward.value < -4


def test_a_round_robin_rates_callables_beside_baselines() -> None:
    def resigner(observation: str) -> str:
        return "I resign"

    game = lambda: textarena.make("TicTacToe-v0")  # noqa: E731
    result = roundpen.play(game, [resigner, "random", "mcts:20"], matches=6)
    assert [it.player for it in result.ratings] == ["mcts:20", "random", "python:resigner"]
    assert all(it.interval[0] < it.elo < it.interval[1] for it in result.ratings)
    assert [it.losses for it in result.cross_table[:2]] == [6, 6]


def test_a_baseline_is_an_opponent_and_a_bad_one_is_refused() -> None:
    policy = "def policy(b): return next(c for c in b.rpartition('Board:')[2] if c.isdigit())"
    report = roundpen.evaluate(
        policy, "tic-tac-toe", mode="policy", opponent="mcts:200", episodes=6
    )
    assert report.finished_episodes == 6 and report.mean_reward and report.mean_reward < -0.5
    with pytest.raises(ValueError, match="write mcts:N"):
        roundpen.play("tic-tac-toe", ["mcts:many", "random"])
