"""Opens each kind of report in headless Chromium, visits every page, and uses every control."""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from browser_controls import CONTROLS, go, opened
from browser_findings import FINDINGS
from browser_runs import LARGE_MODEL, NOISY_MODEL, make_large_run, make_runs, run
from playwright.sync_api import Browser, Page, ViewportSize, expect, sync_playwright

LARGE_NODES = 2560
WIDTHS = {"wide": 1280, "narrow": 390}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# Follows every link and opens every fold, and gives what it finds wrong.
CRAWL = """async () => {
  const [seen, faults] = [new Set(["#"]), []];
  const frame = () => new Promise((done) => setTimeout(done));
  const paint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  let markup = 0;
  for (const fragment of seen) {
    location.hash = fragment;
    const address = new URLSearchParams(`=${fragment.slice(1)}`).get("");
    while (document.querySelector("article").dataset.address !== address) await frame();
    for (let fold; (fold = document.querySelector("details:not([open])")); ) {
      fold.open = true;
      while (fold.children.length < 2) await frame();
    }
    await paint();
    const text = document.body.innerText;
    const fault = (wrong, what) => wrong && faults.push(`${fragment}: ${what}`);
    markup += text.includes("</script><img") || text.includes("</script><script>");
    fault(text.includes("no such page"), "a link leads nowhere");
    fault(/undefined|NaN|\\[object|\\bnull\\b/.exec(text.replaceAll("/dev/null", "")), "a gap");
    fault(/[\\x1b\\x9b\\x07\\p{Bidi_Control}]/u.test(text), "a control is not spelled out");
    fault(document.querySelector("main :is(script, img, style)"), "markup was parsed");
    fault(document.title.includes("owned"), "a script ran");
    fault(document.documentElement.scrollWidth > innerWidth, "it is wider than the window");
    const cells = [...document.querySelectorAll("th, td")];
    fault(cells.some((it) => it.scrollWidth > it.clientWidth + 1), "a cell overflows");
    const isCut = (it) => it.getBoundingClientRect().right > innerWidth;
    fault(cells.some(isCut), "a cell is off the screen");
    for (const link of document.querySelectorAll("a")) {
      seen.add(link.getAttribute("href").split("&")[0]);
    }
  }
  return { pages: seen.size, markup, faults };
}"""


@contextmanager
def watched(browser: Browser, file: Path, width: int = WIDTHS["wide"]) -> Iterator[Page]:
    """A report that must make no request, log nothing and open no dialog."""
    viewport: ViewportSize = {"width": width, "height": 900}
    page = browser.new_page(viewport=viewport, permissions=["clipboard-read", "clipboard-write"])
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: events.append(dialog.message))
    try:
        page.goto(file.as_uri())
        opened(page, "")
        yield page
    finally:
        page.close()
        assert set(events) == {file.as_uri()}, events


def check_policy(browser: Browser, file: Path) -> None:
    """Even markup that got into the document could not run."""
    altered = file.with_name("altered.html")
    before, after = file.read_text().split("<main>")
    altered.write_text(f"{before}<main><script>ran = 1</script>{after}")
    page = browser.new_page()
    page.goto(altered.as_uri())
    opened(page, "")
    assert page.evaluate("window.ran") is None
    page.close()


def check_size(browser: Browser, roundpen: Path, folder: Path) -> None:
    """A report that cannot hold every page still fills its room, with the best node first."""
    make_large_run(roundpen, folder, "medium", 24, NOISY_MODEL)
    written = json.loads(run(roundpen, folder, "report medium --max-size 80KiB --json"))
    assert written["left_out"] and 64 << 10 < written["bytes"] <= 80 << 10, written
    with watched(browser, folder / written["file"]) as page:
        expect(page.locator(".gap")).to_contain_text(f"{written['left_out']} pages did not fit")
        page.locator("table .absent").first.click()
        expect(page.locator("article")).to_contain_text("did not fit in --max-size")
        page.evaluate("location.hash = 'best'")
        expect(page.locator(".verdict")).to_contain_text("The best node")


def photograph(page: Page, name: Path) -> None:
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for shape, width in WIDTHS.items():
            page.set_viewport_size({"width": width, "height": 900})
            page.screenshot(path=f"{name}-{scheme}-{shape}.png", full_page=True)


def measure_large(browser: Browser, roundpen: Path, folder: Path) -> None:
    began = time.perf_counter()
    written = json.loads(run(roundpen, folder, "report large --json"))
    writing = time.perf_counter()
    assert (written["pages"], written["left_out"]) == (LARGE_NODES + 1, 0), written
    with watched(browser, folder / written["file"]) as page:
        expect(page.locator(".shade")).to_have_count(LARGE_NODES)
        opening = time.perf_counter()
        page.evaluate("location.hash = 'node+2000'")
        opened(page, "node 2000")
        ended = time.perf_counter()
    stored = (folder / "large/run.sqlite").stat().st_size
    print(f"{LARGE_NODES} nodes: {stored / 2**20:.0f} MiB as a run,", end=" ")
    print(f"{written['bytes'] / 2**20:.1f} MiB as a report, written in {writing - began:.2f} s,")
    print(f"opened in {opening - writing:.2f} s, and a node's page in {ended - opening:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roundpen", type=lambda path: Path(path).resolve())
    parser.add_argument("--screenshots", type=Path, help="a folder for pictures of each overview")
    parser.add_argument("--large", action="store_true", help="also time a run of 2,560 nodes")
    args = parser.parse_args()
    chromium = os.getenv("CHROMIUM") or shutil.which("google-chrome") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch).resolve()
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        for name in make_runs(args.roundpen, folder):
            written = json.loads(run(args.roundpen, folder, f"report {name} --json"))
            with watched(browser, folder / written["file"], WIDTHS["narrow"]) as page:
                found = page.evaluate(CRAWL)
            assert not found["faults"], (name, found)
            assert found["pages"] == written["pages"], (name, found, written)
            assert found["markup"] or name == "loser", (name, found)
            with watched(browser, folder / written["file"]) as page:
                if args.screenshots:
                    photograph(page, args.screenshots / name)
                for use in CONTROLS.get(name, []) + FINDINGS.get(name, []):
                    page.set_viewport_size({"width": WIDTHS["wide"], "height": 900})
                    go(page, "", "")
                    use(page)
            print(f"{name}: {found['pages']} pages, {found['markup']} of them with markup as text")
        check_policy(browser, folder / "search/report.html")
        check_size(browser, args.roundpen, folder)
        if args.large:
            make_large_run(args.roundpen, folder, "large", LARGE_NODES, LARGE_MODEL)
            measure_large(browser, args.roundpen, folder)


if __name__ == "__main__":
    main()
