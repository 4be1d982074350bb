"""The games that can be opened by id."""

from dataclasses import dataclass
from functools import partial

import textarena
from roundpen_guest import BadOption, Game
from textarena.envs.registration import ENV_REGISTRY

from .adapter import TextArenaGame


@dataclass(frozen=True)
class Listing:
    id: str
    min_players: int
    max_players: int
    refusal: str | None


def listings() -> list[Listing]:
    return []


def open_game(id: str, options: dict[str, str], keep_hints: bool) -> Game:
    if id not in ENV_REGISTRY:
        raise BadOption(f"TextArena has no game {id!r}")
    players = 2 if id.startswith(("Tic", "Oth", "Ch")) else 1
    return TextArenaGame(partial(textarena.make, id), id, players, keep_hints)
