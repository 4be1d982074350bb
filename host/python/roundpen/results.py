"""Results. Each is a dict with the command's JSON, whose keys are attributes too.

The annotations name the fields that are always there.
"""

import json
from typing import Any, TypeVar


class Record(dict[str, Any]):
    """A JSON object."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no field {name}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Failure(Record):
    """One thing that went wrong. Its texts come from untrusted code."""

    kind: str
    blame: str
    message: str
    seed: int
    step: int
    player: int | None
    observation: str | None
    action: str | None


class Report(Record):
    """How one harness fared on one game."""

    mode: str
    score: float | None
    steps: int
    legal_steps: int
    legal_rate: float | None
    episodes: int
    finished_episodes: int
    distinct_episodes: int
    mean_reward: float | None
    reward_interval: list[float] | None
    inconclusive: str | None
    seconds: float
    checker: Record
    fuel: Record
    failures: list[Failure]


class Synthesis(Record):
    """How the search for one game ended. `harness` is the path of the best `code`."""

    game: str
    harness: str
    code: str
    held: bool
    shortfall: str | None
    stop: str
    iterations: int
    score: float
    test: Report
    baselines: list[Record]
    port: Record | None
    usage: Record


class Progress(Record):
    """One candidate of a search. A reply that held none has no score."""

    game: str
    score: float | None
    best: float
    challenge: Record | None
    complaint: str | None


class Standing(Record):
    """How one player fared."""

    player: str
    matches: int
    mean_reward: Record | None


class GameResult(Record):
    """The matches on one game. A round robin also has `ratings` and a `cross_table`."""

    game: str
    matches: int
    players: list[Standing]
    incidents: list[Record]


R = TypeVar("R", bound=Record)

_NESTED: dict[type[Record], dict[str, type[Record]]] = {
    Report: {"failures": Failure},
    Synthesis: {"test": Report},
    GameResult: {"players": Standing},
}


def read(cls: type[R], text: str) -> R:
    """One result from its JSON."""
    return read_all(cls, f"[{text}]")[0]


def read_all(cls: type[R], text: str) -> list[R]:
    """Results from a JSON array."""
    return [_typed(cls, record) for record in json.loads(text, object_hook=Record)]


def _typed(cls: type[R], record: Record) -> R:
    for name, inner in _NESTED.get(cls, {}).items():
        value = record[name]
        many = isinstance(value, list)
        record[name] = [_typed(inner, it) for it in value] if many else _typed(inner, value)
    return cls(record)
