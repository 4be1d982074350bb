"""Finds the lists of legal moves that games put into their messages."""

import re

from textarena import GAME_ID, ObservationType

from .envs import Message

_PROMPT = ObservationType.PROMPT
_PLAYER_ACTION = ObservationType.PLAYER_ACTION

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
# Blank space, and the bullet that UltimateTexasHoldem uses.
_LEAD_IN = " \n\N{DIRECT HIT}"

# In any other prompt the same words introduce the rules.
_HINTS_IN_PROMPT = frozenset({"Santorini", "UltimateTexasHoldem"})


def strip(text: str) -> str:
    """The text without its hints and what leads up to them."""
    *before_hints, rest = _HINT.split(text)[::2]
    return "".join(piece.rstrip(_LEAD_IN) for piece in before_hints) + rest


def _may_hint(message: Message, family: str) -> bool:
    sender, text, kind = message
    if kind is _PROMPT:
        return family in _HINTS_IN_PROMPT
    return sender == GAME_ID and kind is not _PLAYER_ACTION and isinstance(text, str)


def without_hints(messages: list[Message], family: str) -> list[Message]:
    """The messages without hints. One that was only a hint stays, to replace an older board."""
    kept = []
    for message in messages:
        sender, text, kind = message
        # Every label holds one of these, which are far quicker to look for.
        has_clue = isinstance(text, str) and ("s:" in text or "are:" in text or "No val" in text)
        kept.append(
            (sender, strip(text), kind) if has_clue and _may_hint(message, family) else message
        )
    return kept


def latest(messages: list[Message], family: str) -> str:
    """What the last hint among the messages lists; empty if there is none."""
    for message in reversed(messages):
        if _may_hint(message, family) and (hint := _HINT.search(message[1])):
            return hint[1]
    return ""
