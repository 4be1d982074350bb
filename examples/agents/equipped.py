"""An agent harness with start-up commands and a tool. It needs --allow-harness-commands."""

import shlex
from collections import Counter
from typing import Any


def build_startup_commands() -> list[str]:
    return ["pwd; ls -Ap | head -n 50", "for it in python3 cc make git; do command -v $it; done; :"]


def build_tools() -> list[dict[str, object]]:
    return [
        {
            "name": "tally",
            "description": "Count each distinct line among the last 2000 of a file, such as a log.",
            "parameters": [
                {"name": "path", "description": "The file."},
                {"name": "word", "description": "Only the lines with this.", "required": False},
            ],
        }
    ]


def build_tool_command(call: Any) -> str | dict[str, str]:
    if not call.arguments["path"]:
        return {"error": "path is empty"}
    return f"tail -n 2000 -- {shlex.quote(call.arguments['path'])}"


def build_tool_output(call: Any, output: Any) -> str:
    if output.status != 0:
        return str(output.text)
    word = call.arguments.get("word", "")
    counts = Counter(line for line in output.text.splitlines() if word in line)
    return "".join(f"{count} {line}\n" for line, count in sorted(counts.items()))
