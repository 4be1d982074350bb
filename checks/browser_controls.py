"""Uses the controls of the reports that browser_runs.py makes, with a pointer and with keys."""

from collections.abc import Callable

from playwright.sync_api import Page, expect


def opened(page: Page, address: str) -> None:
    expect(page.locator("article")).to_have_attribute("data-address", address)


def go(page: Page, fragment: str, address: str) -> None:
    page.evaluate("(it) => { location.hash = it }", fragment)
    opened(page, address)


def use_chart(page: Page) -> None:
    chart = page.locator("figure").first
    ticks = chart.locator("text.middle")
    expect(ticks).to_have_text(["0", "1", "2", "3", "4"])
    page.get_by_role("button", name="Tokens").click()
    expect(ticks.last).to_contain_text("K")
    chart.locator(".cross").hover(force=True)
    expect(chart.locator("figcaption")).to_contain_text("iteration 2")
    chart.locator(".cross").click(force=True)
    opened(page, "iteration 2")


def use_tree(page: Page) -> None:
    tree = page.get_by_label("Search tree")
    for key in ["End", "ArrowLeft", "Enter"]:
        tree.press(key)
    opened(page, "node 2")
    expect(page.locator("h1")).to_be_focused()
    page.get_by_role("link", name="Next").click()
    opened(page, "node 3")
    expect(page.locator(".added").first).to_be_visible()
    expect(page.locator("pre.code")).to_have_count(0)
    page.get_by_text("Source", exact=True).press("Enter")
    expect(page.locator("pre.code")).to_contain_text(
        "<!--<style>*{display:none}</style>{{7*7}}&lt;"
    )
    page.go_back()
    opened(page, "node 2")


def use_sorting(page: Page) -> None:
    games = page.locator("table").first.locator("tbody td:first-child")
    expect(games).to_have_text(["game", "tic-tac-toe", "othello"])
    page.get_by_role("button", name="Game").first.click()
    expect(games).to_have_text(["game", "othello", "tic-tac-toe"])
    page.get_by_role("button", name="Game").first.press("Enter")
    expect(games).to_have_text(["tic-tac-toe", "othello", "game"])
    page.get_by_role("link", name="othello").first.click()
    opened(page, "othello")
    page.locator("nav").get_by_role("link", name="sweep").click()
    expect(games).to_have_text(["tic-tac-toe", "othello", "game"])


def use_long_table(page: Page) -> None:
    numbers = page.locator("table").last.locator("tbody td:first-child")
    expect(numbers).to_have_count(25)
    page.get_by_role("button", name="Show more").click()
    expect(numbers).to_have_count(30)
    for _ in range(2):
        page.get_by_role("button", name="Match", exact=True).click()
    expect(numbers.first).to_have_text("29")
    page.get_by_label("Filter rows").fill("draw")
    expect(page.get_by_role("status")).to_have_text("10 of 10 rows")
    expect(numbers).to_have_count(10)


def use_replay(page: Page) -> None:
    page.evaluate("location.hash = 'match+0'")
    seen = page.locator(".seen")
    expect(seen).to_contain_text("Position 0")
    page.get_by_role("button", name="Forward").click()
    expect(seen).to_contain_text("Position 1")
    page.keyboard.press("ArrowRight")
    expect(seen).to_contain_text("Position 2")
    page.get_by_text("Call 1").click()
    expect(page.locator("details")).to_contain_text("<move>[go]</move>")
    for _ in range(2):
        page.get_by_role("button", name="Forward").click()
    expect(page.locator("details[open]")).to_contain_text("Position 4")
    page.get_by_label("Turn").press("End")
    expect(page.locator(".turn")).to_contain_text("The end")
    # It is put together from the pieces of several frames.
    lines = seen.inner_text().split("\n")
    assert [line[:2] for line in lines] == ["Sa", "ü0", "ü1", "ü2", "ü3", "ü4", "Po"], lines
    assert lines[0].endswith("\\u{1b}[31m\\u{9b}2J\\u{202e}é"), lines
    page.get_by_role("button", name="Back").click()
    expect(seen).to_contain_text("Position 4")


def use_lineage(page: Page) -> None:
    held_out = page.locator("figure").nth(1)
    expect(held_out.locator(".point.good")).to_have_count(2)
    held_out.locator(".cross").first.click(force=True)
    opened(page, "candidate r1-p2")
    expect(page.locator(".verdict")).to_contain_text("held-out passes fell")
    page.get_by_role("link", name="fail", exact=True).last.click()
    opened(page, "trial r1/validation/r1-p2/guard/1")


def use_trials(page: Page) -> None:
    page.get_by_role("link", name="fail").first.click()
    opened(page, "trial a/1")
    expect(page.locator("pre").first).to_contain_text("needs HABIT_A")


def use_tournament(page: Page) -> None:
    page.get_by_role("button", name="A", exact=True).click()
    page.locator("tbody").last.get_by_role("link").first.click()
    opened(page, "tic-tac-toe")
    page.get_by_role("link", name="1", exact=True).click()
    opened(page, "tic-tac-toe match 1")


def use_wrong_address(page: Page) -> None:
    page.evaluate("location.hash = '%<img src=x>'")
    expect(page.locator(".verdict")).to_have_text("This file has no such page.")


CONTROLS: dict[str, list[Callable[[Page], None]]] = {
    "search": [use_chart, use_tree, use_wrong_address],
    "sweep": [use_sorting],
    "matches": [use_long_table, use_replay],
    "tournament": [use_tournament],
    "agent": [use_trials],
    "evolve": [use_lineage],
}
