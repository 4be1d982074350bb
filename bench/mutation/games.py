"""Reads games.toml, which explains the fields."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Game:
    name: str
    game: str
    checker: str
    actions: list[str]
    matches: int
    players: int = 2
    directed: list[str] = field(default_factory=list)
    held_out: bool = False

    def source(self) -> str:
        return (HERE.parents[1] / self.checker).read_text(encoding="utf-8")


def all_games() -> list[Game]:
    table = tomllib.loads((HERE / "games.toml").read_text(encoding="utf-8"))
    return [Game(name, **fields) for name, fields in table.items()]
