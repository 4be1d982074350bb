"""The rules of an environment of Gymnasium's or PettingZoo's."""

from collections.abc import Mapping, Sequence

from . import rules
from .boards import Seat

_LONGEST = 600


def describe(
    seats: Sequence[Seat], documentation: str, settings: Mapping[str, object], turns: str = ""
) -> str:
    owners: dict[str, list[str]] = {}
    for seat in seats:
        owners.setdefault(_spaces(seat), []).append(str(seat.agent))
    spaces = "\n\n".join(
        f'Where "agent" is {" or ".join(agents)}:\n{text}' if seats[0].is_named else text
        for text, agents in owners.items()
    )
    listed = rules.settings(settings)
    return rules.fill(
        "env_rules.md", spaces=spaces, turns=turns, settings=listed, documentation=documentation
    )


def _spaces(seat: Seat) -> str:
    lines = [
        ("Observation space", " ".join(str(seat.shown_space()).split())),
        ("Action space", " ".join(str(seat.actions.space).split())),
        ("How an action is spelled", seat.actions.sample(0, None)),
    ]
    return "\n".join(f"- {label}: {_shortened(text)}" for label, text in lines)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
