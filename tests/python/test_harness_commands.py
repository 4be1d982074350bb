"""The entry point that Harbor's agent calls, with a shell that only takes notes."""

import json
from pathlib import Path
from typing import Any

import pytest

import roundpen
from roundpen import _native
from roundpen._request import Request
from roundpen.options import TerminalOptions

HARNESS = Path(__file__).parents[2] / "examples" / "agents" / "equipped.py"
CALL = {"name": "tally", "arguments": {"path": "a log"}}


def test_a_harness_runs_commands_only_if_it_is_allowed_to(tmp_path: Path) -> None:
    model = tmp_path / "model.sh"
    model.write_text(f"grep -q '2 same' && echo Done. || echo '<tool_call>{json.dumps(CALL)}'")
    commands: list[str] = []
    records: list[str] = []

    def shell(command: str, *_: object) -> tuple[int, bool, bytes, int]:
        commands.append(command)
        return 0, False, b"same\nsame\n", 10

    def solve(**options: Any) -> None:
        request = Request(TerminalOptions, {"harness": HARNESS, "max_turns": 3, **options})
        _native.solve(request, f"cmd:sh '{model}'", "key", "Count.", shell, records.append)

    for options in ({}, {"allow_harness_commands": False}):
        with pytest.raises(roundpen.HostError, match="--allow-harness-commands"):
            solve(**options)
    assert commands == []
    solve(allow_harness_commands=True)
    assert "pwd; ls -Ap | head -n 50" in commands and commands[-1] == "tail -n 2000 -- 'a log'"
    assert json.loads(records[0])["end"] == {"kind": "done"}
