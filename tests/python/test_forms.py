"""Every function takes a harness in every form. The models are scripted."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from samples import BOARD, GAME, GOOD, HARNESSES, REPOSITORY, scripted_model, timeless

import roundpen
from roundpen import Source, _native
from roundpen._request import Request
from roundpen.options import TerminalOptions

CODE = GOOD.read_text()
AGENT = REPOSITORY / "examples" / "agents" / "careful.py"


@pytest.fixture(scope="module")
def run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    out = tmp_path_factory.mktemp("run")
    assert roundpen.synthesize(GAME, scripted_model, out, steps=20, probes=0).held
    return out


@pytest.fixture(params=["text", "source", "bytes", "file", "run"])
def harness(request: pytest.FixtureRequest, run: Path) -> Any:
    sources = {"source": Source(CODE), "bytes": Source(CODE.encode(), "mine.py")}
    return {"text": CODE, "file": GOOD, "run": run, **sources}[request.param]


@pytest.fixture
def player(harness: Any) -> Any:
    """Where a player or its aid is expected, a `str` is a path."""
    return str(GOOD) if isinstance(harness, str) else harness


def figures(report: roundpen.Report) -> tuple[object, ...]:
    return report.score, report.steps, report.episode_details, report.failures


def stubborn(prompt: str) -> str:
    return "<move>[0]</move>"


def test_it_is_evaluated(harness: Any) -> None:
    options: dict[str, Any] = {"envs": 2, "steps": 20, "probes": 0, "details": True}
    expected = figures(roundpen.evaluate(GOOD, GAME, **options))
    assert expected[0] == 1 and figures(roundpen.evaluate(harness, GAME, **options)) == expected
    reports = roundpen.evaluate_many([harness] * 2, GAME, workers=2, **options)
    assert [figures(report) for report in reports] == [expected] * 2


def test_it_is_loaded_and_aids_an_agent(harness: Any) -> None:
    assert roundpen.load(harness).legal_actions(BOARD) == ["[4]", "[5]"]
    assert roundpen.PolicyAgent(harness)(BOARD) in ("[4]", "[5]")
    for aided in (roundpen.VerifiedAgent, roundpen.FilteredAgent):
        assert aided(stubborn, harness)(BOARD) in ("[4]", "[5]")


def test_a_search_starts_from_it(harness: Any, tmp_path: Path) -> None:
    found = roundpen.synthesize(GAME, str, tmp_path, start_from=harness, steps=20, probes=0)
    assert found.held and found.usage.calls == 0 and found.code.strip() == CODE.strip()


@pytest.mark.parametrize(
    "seat",
    [
        lambda it: it,
        lambda it: roundpen.ModelPlayer(stubborn, verifier=it),
        lambda it: roundpen.ModelPlayer(stubborn, filter=it),
    ],
    ids=["alone", "verifier", "filter"],
)
def test_it_plays_and_its_run_resumes(
    player: Any, seat: Callable[[Any], Any], tmp_path: Path
) -> None:
    expected = roundpen.play(GAME, [seat(GOOD), GOOD], matches=2, details=True)
    first, resumed = (
        roundpen.play(GAME, [seat(player), GOOD], matches=2, details=True, out=tmp_path)
        for _ in range(2)
    )
    assert timeless(first) == timeless(resumed) and not first.incidents
    assert timeless(first.players[0], "player") == timeless(expected.players[0], "player")


def test_it_is_an_opponent(player: Any, tmp_path: Path) -> None:
    options: dict[str, Any] = {"mode": "policy", "episodes": 4}
    ours, theirs = (roundpen.evaluate(GOOD, GAME, opponent=it, **options) for it in (player, GOOD))
    assert timeless(ours) == timeless(theirs) and ours.mean_reward is not None
    options.update(opponent=player, iterations=1)
    found = roundpen.synthesize(GAME, scripted_model, tmp_path, **options)
    assert found.test.finished_episodes > 0 and not found.test.self_play


@pytest.mark.parametrize("form", ["str", "file", "source", "run"])
def test_it_drives_the_terminal_agent(form: str, tmp_path: Path) -> None:
    code = f"{AGENT.read_text()}\ndef build_system_prompt():\n    return 'Mind the gap.'\n"
    file = tmp_path / "harness.py"
    file.write_text(code)
    harness = {"str": str(file), "file": file, "source": Source(code), "run": tmp_path}[form]
    request, done = Request(TerminalOptions, {"harness": harness, "max_turns": 1}), []
    _native.solve(request, "cmd:echo Done.", "key", "", lambda *_: (0, False, b"", 0), done.append)
    assert "Mind the gap." in json.dumps(json.loads(done[0])["trajectory"])


def test_a_source_in_rust_plays() -> None:
    file = HARNESSES / "tic_tac_toe.rs"
    players = [Source(file.read_text(), file.name), file]
    ours, theirs = (roundpen.play(GAME, [it, GOOD], matches=2, details=True) for it in players)
    assert ours.players[0].player == file.name and ours.match_details == theirs.match_details


def test_sources_of_one_name_stay_apart_and_a_changed_one_does_not_resume(tmp_path: Path) -> None:
    wrong = Source("def policy(board):\n    return '[9]'")
    result = roundpen.play(GAME, [Source(CODE), wrong], matches=4, out=tmp_path)
    standings = [(it.player, it.illegal_moves) for it in result.players]
    assert standings == [("harness.py", 0), ("harness.py#2", 4)]
    with pytest.raises(roundpen.HostError, match="Use another --out"):
        roundpen.play(GAME, [wrong, wrong], matches=4, out=tmp_path)


def test_a_run_of_several_games_needs_the_games_name(tmp_path: Path) -> None:
    (tmp_path / GAME).mkdir()
    (tmp_path / GAME / "harness.py").write_text(CODE)
    assert roundpen.evaluate(tmp_path, GAME, steps=5, probes=0).score == 1
    assert _native.harness_file(str(tmp_path), GAME) == tmp_path / GAME / "harness.py"
    with pytest.raises(roundpen.HostError, match="has no harness for othello"):
        roundpen.evaluate(tmp_path, "othello")
    for function in (roundpen.load, lambda it: roundpen.VerifiedAgent(stubborn, it)):
        with pytest.raises(roundpen.HostError, match="name one's folder"):
            function(tmp_path)
