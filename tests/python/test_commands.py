import itertools
import pickle
import queue
from collections.abc import Iterator
from pathlib import Path

import pytest
from samples import FOR_EVER, GAME, GOOD, LOOP, command, scripted_model, timeless

import roundpen


def test_evaluate_gives_the_commands_report() -> None:
    report = roundpen.evaluate(GOOD, GAME, steps=50, seed=7, mode="filter", details=True)
    flags = ["--steps", 50, "--seed", 7, "--mode", "filter", "--details"]
    expected = command("eval", GOOD, "--game", GAME, *flags)
    assert timeless(report) == timeless(expected, "harness", "game")
    assert report.score == 1 and report.checker.false_accepts == 0


def test_a_report_holds_the_failures_and_pickles() -> None:
    report = roundpen.evaluate("def f(:", GAME)
    copy = pickle.loads(pickle.dumps(report))
    assert copy == report and isinstance(copy.failures[0], roundpen.Failure)
    assert (copy.score, copy.failures[0].kind) == (0, "compile-error")


def test_a_job_that_cannot_be_done_raises() -> None:
    with pytest.raises(roundpen.HostError, match="Did you mean tic-tac-toe"):
        roundpen.evaluate(GOOD, "tictactoe")
    with pytest.raises(roundpen.HostError, match="colour"):
        roundpen.evaluate(GOOD, GAME, game_options={"colour": True})
    with pytest.raises(ValueError, match="at least 1"):
        roundpen.evaluate(GOOD, GAME, envs=0)


def test_each_of_a_thousand_candidates_gets_its_report_in_order() -> None:
    candidates = (f"raise KeyError({n})" if n % 10 else GOOD.read_text() for n in range(1000))
    reports = list(roundpen.evaluate_many(candidates, GAME, envs=1, steps=5, probes=0, workers=3))
    assert len(reports) == 1000
    for n, report in enumerate(reports):
        assert f"KeyError: {n}" in report.failures[0].message if n % 10 else report.score == 1


def test_candidates_may_wait_for_earlier_reports() -> None:
    feedback: queue.SimpleQueue[str] = queue.SimpleQueue()

    def candidates() -> Iterator[str]:
        yield "raise KeyError('first')"
        for _ in range(3):
            yield f"raise KeyError({feedback.get(timeout=60)!r})"
        raise ZeroDivisionError

    heard = []
    with pytest.raises(ZeroDivisionError):
        for report in roundpen.evaluate_many(candidates(), GAME, workers=4):
            heard.append(report.failures[0].message.split("'")[-2])
            feedback.put(heard[-1] + "+")
    assert heard == ["first", "first+", "first++", "first+++"]


def test_an_endless_stream_can_be_left() -> None:
    candidates = itertools.chain([GOOD], itertools.repeat(LOOP))
    reports = roundpen.evaluate_many(candidates, GAME, steps=5, workers=2, budget="1s")
    assert [next(reports).score, next(reports).score] == [1, 0]
    reports.close()


@pytest.mark.parametrize("episodes", [None, 100])
def test_a_budget_bounds_all_calls_together_on_any_threads(episodes: int | None) -> None:
    sleepy = GOOD.read_text() + "\nimport time\ndef policy(board):\n    time.sleep(0.01)\n"
    sleepy += "    return propose_action(board)\n"
    options = {"mode": "policy", "episodes": episodes, "budget": "500ms", **FOR_EVER}
    for source in (sleepy, LOOP):
        one, three = (roundpen.evaluate(source, GAME, threads=n, **options) for n in (1, 3))
        assert timeless(one) == timeless(three)
        assert one.fuel.total == 5e9
        assert all(it.kind == "out-of-fuel" and "budget" in it.message for it in one.failures)


def test_many_candidates_have_a_budget_by_default() -> None:
    asleep = "import time\ntime.sleep(3000)"
    [report] = roundpen.evaluate_many([asleep], GAME, **FOR_EVER)
    assert report.fuel.total == 1e11


def test_a_callable_can_be_the_model_and_its_run_replays(tmp_path: Path) -> None:
    seen: list[roundpen.Progress] = []
    found = roundpen.synthesize(
        GAME, scripted_model, tmp_path / "a", steps=20, progress=seen.append
    )
    assert found.held and found.code.strip() == GOOD.read_text().strip()
    assert [step.best for step in seen] == [0, 1] and found.usage.calls == 1
    [again] = roundpen.synthesize([GAME], f"replay:{tmp_path / 'a'}", tmp_path / "b", steps=20)
    assert pickle.loads(pickle.dumps(again)).code == found.code


def test_what_the_model_raises_is_raised_and_the_run_resumes(tmp_path: Path) -> None:
    async def working(prompt: str) -> str:
        return scripted_model(prompt)

    with pytest.raises(ZeroDivisionError):
        roundpen.synthesize(GAME, lambda _: str(1 / 0), tmp_path, steps=20)
    with pytest.raises(TypeError, match="returned NoneType"):
        roundpen.synthesize(GAME, lambda _: None, tmp_path, steps=20)
    assert roundpen.synthesize(GAME, working, tmp_path, steps=20).held


def test_a_search_starts_from_source_and_keeps_to_its_budget(tmp_path: Path) -> None:
    given = roundpen.synthesize(GAME, str, tmp_path / "a", start_from=GOOD.read_text(), steps=20)
    assert given.held and given.usage.calls == 0
    spent = roundpen.synthesize(GAME, lambda _: "No.", tmp_path / "b", max_calls=3, steps=20)
    assert (spent.stop, spent.usage.calls) == ("budget", 3)


def test_play_gives_the_commands_result() -> None:
    result = roundpen.play(GAME, [GOOD, str(GOOD)], matches=10)
    expected = command("play", "--game", GAME, "--player", GOOD, GOOD, "--matches", 10)
    assert timeless(result) == timeless(expected) and result.players[0].matches == 10
    with pytest.raises(ValueError, match="in a list"):
        roundpen.play("paper-32", [GOOD, GOOD])


def test_report_and_show_give_what_the_commands_do(tmp_path: Path) -> None:
    run, page = tmp_path / "run", tmp_path / "run" / "report.html"
    roundpen.synthesize(GAME, scripted_model, run, steps=20)
    expected, html = command("report", run), page.read_text()
    page.unlink()
    assert roundpen.report(run) == expected and page.read_text() == html
    assert roundpen.report(run, tmp_path / "small.html", max_size="1KiB").left_out > 0
    assert roundpen.show(run, "node 1") == command("show", run, "node", 1)
    with pytest.raises(roundpen.HostError, match="has no `node 9`"):
        roundpen.show(run, "node 9")
