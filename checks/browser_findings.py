"""What a reader must be able to learn from the reports of browser_runs.py, and take from them."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlparse

from browser_controls import go, opened
from playwright.sync_api import Locator, Page, ViewportSize, expect

SCREENS: list[ViewportSize] = [{"width": 1280, "height": 720}, {"width": 390, "height": 844}]


def section(page: Page, title: str) -> Locator:
    return page.locator("section").filter(has=page.get_by_role("heading", name=title))


def a_losing_policy_is_no_success(page: Page) -> None:
    reward = re.compile(r"Mean reward -\d\.\d+ \(95% interval \S+ to \S+\) on unseen seeds")
    for fragment, address, seeds in [("", "", "unseen"), ("best", "node 1", "the search's own")]:
        go(page, fragment, address)
        verdict = page.locator(".verdict")
        expect(verdict).to_have_class("verdict plain")
        expect(verdict).to_contain_text(reward)
        expect(verdict).to_contain_text("Held means")
        for label in ["Mean reward", "Legal actions", "Episodes finished"]:
            figure = page.locator(".figures > div", has_text=label).first
            expect(figure).to_contain_text(f"on {seeds} seeds")


def the_source_is_one_click_away(page: Page) -> None:
    harness = Path(unquote(urlparse(page.url).path)).with_name("harness.py").read_bytes()
    for fragment in ["", "best"]:
        page.evaluate("(it) => { location.hash = it }", fragment)
        expect(page.locator(".source summary")).to_have_text(
            "Source" if fragment else re.compile("of")
        )
        page.evaluate("navigator.clipboard.writeText('')")
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()").encode() == harness
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save").click()
        assert saving.value.suggested_filename == "harness.py"
        assert saving.value.path().read_bytes() == harness


def aliases(*pairs: tuple[str, str]) -> Callable[[Page], None]:
    """Each fragment opens the page at the address beside it."""

    def check(page: Page) -> None:
        for fragment, address in pairs:
            go(page, "nowhere", "nowhere")
            go(page, fragment, address)
            expect(page.locator(".verdict")).not_to_contain_text("no such page")

    return check


def move_board_and_reply_stay_in_view(page: Page) -> None:
    for screen in SCREENS:
        page.set_viewport_size(screen)
        go(page, "match+0", "match 0")
        for move in (1, 2):
            expect(page.locator(".turn")).to_contain_text(f"Move {move}, by")
            for part in [".replay > .controls", ".turn > code", ".seen", ".aside"]:
                expect(page.locator(part)).to_be_in_viewport(ratio=1)
            expect(page.locator(".aside pre", has_text="I weigh")).to_be_in_viewport()
            page.keyboard.press("ArrowRight")


def an_illegal_move_is_marked_and_can_be_bookmarked(page: Page) -> None:
    mark = page.locator(".turn .tag.bad")
    page.get_by_role("link", name="illegal-action by B").click()
    expect(mark).to_have_text("illegal")
    expect(page.locator(".aside pre").first).to_contain_text("4")
    page.get_by_role("button", name="Back").click()
    expect(mark).to_have_count(0)
    expect(page).to_have_url(re.compile(r"#match\+0&move=1$"))
    page.get_by_role("button", name="Forward").click()
    expect(page).to_have_url(re.compile(r"#match\+0&move=2$"))
    page.reload()
    expect(mark).to_have_text("illegal")
    go(page, "match+0&move=nonsense", "match 0")
    page.get_by_role("link", name="Move 2: illegal").click()
    expect(mark).to_have_text("illegal")


def crashes_lead_the_overview(page: Page) -> None:
    expect(page.locator(".verdict.bad")).to_contain_text("4 of 4 matches ended early: A failed")
    rows = section(page, "Matches that ended early").locator("tbody tr")
    expect(rows).to_have_text([re.compile("2 of 2.*KeyError")] * 2)
    rows.last.get_by_role("link", name="match 0").click()
    opened(page, "tic-tac-toe match 0")
    expect(page.locator(".turn .tag.bad")).to_have_text("failed")


def the_models_attempt_explains_a_failed_game(page: Page) -> None:
    reasons = section(page, "Fell short").locator("tbody tr")
    expect(reasons).to_have_text([re.compile("the attempt's own")] * 2)
    reasons.last.get_by_role("link").click()
    opened(page, "tic-tac-toe")
    expect(page.locator(".facts").first).to_contain_text("the attempt's own")
    expect(page.locator("article")).not_to_contain_text("NotImplementedError")


def failed_trials_say_why(page: Page) -> None:
    rows = section(page, "Failed trials").locator("tbody tr")
    expect(rows.first).to_contain_text("The tests printed: grep: /app/habits")
    go(page, "a/1", "trial a/1")


def each_stage_has_its_own_gain(page: Page) -> None:
    reason = re.compile(r"fresh trials: held-in \+4, held-out \+0.*validation: held-in \+1,")
    expect(page.locator("tbody tr").first).to_contain_text(reason)
    go(page, "best", "candidate r1-p1")
    expect(page.locator(".verdict")).to_contain_text(reason)
    expect(section(page, "Its failed trials")).to_contain_text("needs HABIT_B")


FINDINGS: dict[str, list[Callable[[Page], None]]] = {
    "search": [
        the_source_is_one_click_away,
        aliases(("best", "node 3"), ("iteration+3", "node 2"), ("game+1", "node 1"), ("game", "")),
    ],
    "sweep": [aliases(("game+best", "game node 3"), ("game+iteration+1", "game node 1"))],
    "matches": [aliases(("episode+1", "match 1"), ("12", "match 12"))],
    "tournament": [aliases(("tic-tac-toe+episode+1", "tic-tac-toe match 1"))],
    "agent": [failed_trials_say_why],
    "evolve": [the_source_is_one_click_away, aliases(("r1-p2", "candidate r1-p2"))],
    "loser": [a_losing_policy_is_no_success],
    "failed": [the_models_attempt_explains_a_failed_game],
    "crashed": [crashes_lead_the_overview],
    "illegal": [move_board_and_reply_stay_in_view, an_illegal_move_is_marked_and_can_be_bookmarked],
    "confirmed": [each_stage_has_its_own_gain],
}
