"""The legal actions, for those games whose own list of them is full and right."""

import re
from collections.abc import Callable

from . import hints
from .envs import Env, Message

_ACTION = re.compile(r"\[[^\]]*\]")

# Not FrozenLake and Sokoban, which list moves into walls, nor IndianPoker's `[bet X]`.
_RIGHT_HINTS = frozenset(
    {
        "Crusade",
        "FifteenPuzzle",
        "Golf",
        "KuhnPoker",
        "PigDice",
        "ReverseTicTacToe",
        "SimpleTak",
        "SpiteAndMalice",
        "Stratego",
        "ThreePlayerTicTacToe",
        "TicTacToe",
        "WildTicTacToe",
    }
)


def _texas_holdem(state: Env) -> list[str]:
    return (
        [] if state.get("game_complete") else [f"[{action}]" for action in state["legal_actions"]]
    )


# Games that hint only in some variants or only in the prompt, but always keep their list.
_FROM_STATE: dict[str, Callable[[Env], list[str]]] = {
    "Chess": lambda state: [f"[{move.uci()}]" for move in state["board"].legal_moves],
    "Othello": lambda state: [str(square) for square in state["valid_moves"]],
    "Santorini": lambda state: _ACTION.findall(state["valid_moves"]),
    "UltimateTexasHoldem": _texas_holdem,
}


def listed_actions(game: Env, family: str, latest_messages: list[Message]) -> list[str] | None:
    """The actions of the player to move, who has just been sent `latest_messages`."""
    actions = []
    if family in _FROM_STATE:
        actions = _FROM_STATE[family](game.state.game_state)
    elif family in _RIGHT_HINTS:
        actions = _ACTION.findall(hints.latest(latest_messages, family))
    # Where a running game lists nothing, it takes any text, as when Othello skips a turn.
    return list(dict.fromkeys(actions)) or None
