"""Keywords take the values, defaults and checks of the command's flags."""

from pathlib import Path
from typing import Any

import numpy
import pytest
from samples import GAME, GOOD, command, scripted_model, timeless

import roundpen
from roundpen import _native
from roundpen._request import Request
from roundpen.options import TerminalOptions


@pytest.mark.parametrize(
    "options",
    [
        {"fuel": "250ms", "memory": "512MiB", "timeout": "1500ms", "seed": 7, "prices": "1,2"},
        {"fuel": 2.5e9, "memory": 512 << 20, "timeout": 1.5, "seed": numpy.int64(7), "envs": None},
        {"fuel": "2.5G", "memory": "512 MiB", "timeout": "1s 500ms", "seed": 7, "prices": (1, 2.5)},
    ],
)
def test_each_spelling_of_a_value_means_what_the_flag_does(options: dict[str, Any]) -> None:
    flags = ["--fuel", "250ms", "--memory", "512MiB", "--timeout", "1500ms", "--seed", 7]
    expected = command("eval", GOOD, "--game", GAME, "--steps", 5, *flags)
    report = roundpen.evaluate(GOOD, GAME, steps=5, **options)
    assert timeless(report) == timeless(expected, "harness", "game")


def test_confirm_takes_true_or_fuel() -> None:
    usual, brief, long = (
        roundpen.evaluate(GOOD, GAME, envs=1, steps=5, confirm=it).checker.probes
        for it in (None, "50ms", True)
    )
    assert usual < brief < long


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"steps": -1}, "steps"),
        ({"seed": 1.5}, "seed"),
        ({"mode": "judge"}, "mode.*verifier"),
        ({"fuel": float("nan")}, "fuel"),
        ({"game_fuel": "5m"}, "game_fuel.*250ms"),
        ({"timeout": -1}, "timeout"),
        ({"model_timeout": 0}, "model_timeout.*more than 0"),
        ({"max_in_flight": 0}, "max_in_flight"),
        ({"game_options": ["a"]}, "game_options.*a dict"),
        ({"prices": (1,)}, "prices.*two prices"),
        ({"max_cost": 1}, "--max-cost needs --prices"),
        ({"base_url": {"opnai": "http://localhost"}}, "a provider is one of"),
        ({"patience": 3, "paper": True}, "patience cannot be used with paper"),
        ({"opponent": roundpen.ModelPlayer(str, GOOD, GOOD)}, "one verifier or one filter"),
    ],
)
def test_a_bad_value_is_refused_by_name(
    options: dict[str, Any], words: str, tmp_path: Path
) -> None:
    with pytest.raises(ValueError, match=words):
        roundpen.synthesize(GAME, scripted_model, tmp_path, **options)


def test_a_flag_that_is_false_conflicts_with_nothing(tmp_path: Path) -> None:
    options: dict[str, Any] = {"patience": 3, "paper": False, "steps": 20, "probes": 0}
    assert roundpen.synthesize(GAME, scripted_model, tmp_path, **options).held


def test_matches_need_games_and_players() -> None:
    for games, players in [([], [GOOD]), ([GAME], [])]:
        with pytest.raises(ValueError, match="is empty"):
            roundpen.play(games, players)


def test_the_terminal_agent_has_the_commands_checks(monkeypatch: pytest.MonkeyPatch) -> None:
    def solve(**options: object) -> None:
        _native.solve(Request(TerminalOptions, options), "openai:m", "key", "", print, print)

    # With no key, nothing could be sent to the provider's usual address either.
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(roundpen.ModelError, match="Did you mean openai=URL"):
        solve(base_url={"ollama": "http://localhost"})
    with pytest.raises(ValueError, match="--context must be at least 2000"):
        solve(context=10)
    with pytest.raises(ValueError, match="--max-turns must be at least 1"):
        solve(max_turns=0)


def test_a_profile_and_a_replay_are_those_of_the_command() -> None:
    expected = command("eval", GOOD, "--game", GAME, "--steps", 9, "--replay", 0, "--profile")
    report = roundpen.evaluate(GOOD, GAME, steps=9, replay=0, profile=True)
    assert timeless(report) == timeless(expected, "harness", "game")
    assert "propose_action" in [row.function for row in report.profile]
    assert all(move.fuel > 0 for move in report.episode_details[0].moves)
