"""Finds the lists of legal moves that games put into their messages."""

import re

from textarena import GAME_ID, ObservationType

from .envs import Message

_LABELS = (
    "Available Moves:",
    "Available Actions:",
    "Available actions:",
    "Valid moves:",
    "Valid actions:",
    "Your available actions are:",
    "Your possible actions:",
    "Your options:",
    # Othello's way of listing nothing.
    "No valid moves -",
    "No valid moves \N{EN DASH}",
)
_HINT = re.compile(f"(?:{'|'.join(map(re.escape, _LABELS))})(.*)")

# In any other prompt the same words introduce the rules.
_HINTS_IN_PROMPT = frozenset({"Santorini", "UltimateTexasHoldem"})


def strip(text: str) -> str:
    """The text without its hints and the blank space that leads up to them."""
    *before_hints, rest = _HINT.split(text)[::2]
    return "".join(part.rstrip() for part in before_hints) + rest


def _may_hint(message: Message, family: str) -> bool:
    sender, text, kind = message
    if kind is ObservationType.PROMPT:
        return family in _HINTS_IN_PROMPT
    return sender == GAME_ID and kind is not ObservationType.PLAYER_ACTION and isinstance(text, str)


def without_hints(messages: list[Message], family: str) -> list[Message]:
    """The messages as a player without hints gets them. One that is only a hint is dropped."""
    kept = []
    for message in messages:
        sender, text, kind = message
        if not (_may_hint(message, family) and _HINT.search(text)):
            kept.append(message)
        elif rest := strip(text):
            kept.append((sender, rest, kind))
    return kept


def latest(messages: list[Message], family: str) -> str | None:
    """What the last hint among the messages lists."""
    for message in reversed(messages):
        if _may_hint(message, family) and (hint := _HINT.search(message[1])):
            return hint[1]
    return None
