"""Runs a model's analysis of its recorded episodes. The host calls it as it would a policy."""

import json
import linecache
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

_FILE = "your_code.py"


@dataclass
class Episode:
    number: int
    reward: float | None
    ending: str
    reason: str
    seat: int | None
    opponent: str | None
    opening: int
    frames: list[dict[str, Any]] = field(repr=False)

    @cached_property
    def boards(self) -> list[str]:
        """A frame has only what follows the bytes that it shares with its seat's last board."""
        latest: dict[int, bytes] = {}
        boards = []
        for frame in self.frames:
            if frame["rest"] is None:
                break
            seat = frame["seat"]
            latest[seat] = latest.get(seat, b"")[: frame["shared"]] + frame["rest"].encode()
            boards.append(latest[seat].decode())
        return boards

    @cached_property
    def actions(self) -> list[str]:
        return [frame["action"] for frame in self.frames if frame["action"] is not None]

    @cached_property
    def players(self) -> list[int]:
        return [frame["seat"] for frame in self.frames]


def policy(board: str) -> str:
    job = json.loads(board)
    code = job["code"]
    runs = {name: [Episode(**it) for it in episodes] for name, episodes in job["runs"].items()}
    # With no modification time, so that a traceback quotes the code and looks for no file.
    linecache.cache[_FILE] = (len(code), None, code.splitlines(keepends=True), _FILE)
    names = {"__name__": "__main__", "runs": runs, "sources": job["sources"]}
    exec(compile(code, _FILE, "exec"), names)
    return ""
