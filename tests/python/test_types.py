import re
import subprocess
import sys
from pathlib import Path

import pytest
from samples import REPOSITORY

from roundpen import options


def test_the_stub_matches_the_native_module(tmp_path: Path) -> None:
    command = [sys.executable, "-m", "mypy.stubtest", "roundpen._native"]
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nignore_missing_imports = True\nmypy_path = {REPOSITORY / 'host/python'}"
    )
    subprocess.run([*command, "--mypy-config-file", "mypy.ini"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("command", "keywords", "others"),
    [
        ("eval", options.EvalOptions, set()),
        ("synth", options.SynthOptions, {"model", "out", "from", "dry_run"}),
        ("play", options.PlayOptions, {"player", "dry_run"}),
    ],
)
def test_the_keywords_are_the_commands_flags(
    command: str, keywords: type, others: set[str]
) -> None:
    text = subprocess.check_output(["roundpen", command, "--help"], text=True)
    lines = [line.split() for line in text.splitlines() if line.startswith("      --")]
    names = [words[0][2:].partition("[")[0] for words in lines]
    plurals = (re.sub(r"-(option|header)$", r"-\1s", name) for name in names)
    flags = {name.replace("-", "_") for name in plurals}
    assert flags - others - {"game", "json"} == set(keywords.__annotations__)
