"""checks/openspiel-mcts, against a bot that hardly searches."""

import argparse
import importlib
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from samples import HARNESSES, REPOSITORY

CHECKS = REPOSITORY / "checks"


def run(game: str, policy: Path, *flags: str) -> "subprocess.CompletedProcess[str]":
    check = [sys.executable, str(CHECKS / "openspiel_mcts.py"), game, str(policy)]
    return subprocess.run([*check, "--simulations=2", *flags], capture_output=True, text=True)


@pytest.mark.parametrize("game", ["othello", "connect-four"])
def test_a_random_policy_wins_some_and_stays_below_a_high_bar(game: str) -> None:
    ran = run(game, HARNESSES / f"{game.replace('-', '_')}.py", "--games=20", "--at-least=0.9")
    total, *by_seat = map(float, re.findall(r"([\d.]+) of \d+ points", ran.stdout))
    assert 0 < total < 18 and sum(by_seat) == total
    assert ran.returncode == 1 and "Distinct games: 20. Forfeits: 0." in ran.stdout


@pytest.mark.parametrize("move", ["'[9, 9]'", "1 / 0"])
def test_an_illegal_move_or_a_fault_earns_nothing(move: str, tmp_path: Path) -> None:
    policy = tmp_path / "policy.py"
    policy.write_text(f"def policy(board):\n    return {move}\n")
    ran = run("othello", policy, "--games=2")
    assert ran.returncode == 1 and "0 of 2 points" in ran.stdout and "Forfeits: 2" in ran.stdout


@pytest.mark.parametrize(
    ("twin", "difference"),
    [
        ("connect_four(rows=5)", "the board"),
        ("connect_four(x_in_row=5)", "the end"),
        ("misere(game=connect_four())", "the result"),
    ],
)
def test_a_twin_with_other_rules_is_found_out(
    twin: str, difference: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.syspath_prepend(CHECKS)
    check: Any = importlib.import_module("openspiel_mcts")
    game, policy = "connect-four", HARNESSES / "connect_four.py"
    monkeypatch.setitem(check.PAIRINGS, game, check.PAIRINGS[game]._replace(twin=twin))
    settings = {"seed": 0, "simulations": 2, "fuel": None, "memory": None}
    with pytest.raises(check.Disagreement, match=difference):
        for number in range(4):
            check.play_game(argparse.Namespace(game=game, policy=policy, **settings), number)
    if difference == "the board":
        with pytest.raises(check.Disagreement, match="legal moves"):
            check.compare_legal_moves(game, ["[col 0]"] * 6)
