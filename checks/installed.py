"""What checks/wheel runs in a new virtual environment, beside tic_tac_toe.py."""

import importlib.metadata
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import roundpen

HARNESS = Path("tic_tac_toe.py")
GAME = ["--game", "tic-tac-toe"]


def command(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["roundpen", *arguments, *GAME, "--json"]))


def check_label(wheel: importlib.metadata.Distribution) -> None:
    tags = wheel.read_text("WHEEL") or ""
    assert "-abi3-" in tags and "-abi3-linux_" not in tags, tags
    folder = "licenses/host/python/licenses"
    assert "wasmtime" in (wheel.read_text(f"{folder}/rust-crates.txt") or "")
    # A new interpreter needs its notices checked again.
    version = "import platform\nversion = platform.python_version"
    cpython = f"CPython {roundpen.load(version).call('version')} "
    assert cpython in (wheel.read_text(f"{folder}/README.md") or ""), cpython


def main() -> None:
    package = Path(roundpen.__file__).parent
    assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
    assert not shutil.which("cargo") and not shutil.which("rustc")
    assert not importlib.util.find_spec("chess") and not importlib.util.find_spec("textarena")
    assert importlib.util.find_spec("roundpen_textarena")

    assert (package / "harbor" / "command.sh").exists()
    check_label(importlib.metadata.distribution("roundpen"))

    report = command("eval", str(HARNESS))
    assert report["steps"] == 10_000 and report["score"] == 1, report
    assert roundpen.evaluate(HARNESS, "tic-tac-toe").fuel == report["fuel"]

    # A scripted model, which only gives the run something to replay.
    reply = f"```python\n{HARNESS.read_text()}```"
    recorded = roundpen.synthesize("tic-tac-toe", lambda _: reply, "recorded")
    replayed = command("synth", "--model", "replay:recorded", "--out", "replayed")
    assert replayed["held"] and replayed["iterations"] == 1, replayed
    assert Path(replayed["harness"]).read_text() == recorded.code

    # Nothing was downloaded, and no interpreter was built.
    assert sorted(os.listdir(".cache/roundpen")) == ["native", "roundpen-tally", "scratch"]


if __name__ == "__main__":
    main()
