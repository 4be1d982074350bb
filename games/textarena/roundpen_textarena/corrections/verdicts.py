"""Corrections of which actions are legal."""

import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from ..envs import Env

Original: TypeAlias = Callable[..., Any]


class Rejection(BaseException):
    """Stops a step at the first complaint. Not an `Exception`, which some games would swallow."""

    def __init__(self, reason: str, *, hidden: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.hidden = hidden


def raise_rejection(state: Env, _original: Original, *args: Any, **kwargs: Any) -> NoReturn:
    """The reason is found by its type, because several games swap it with the reward."""
    for value in (*args, *kwargs.values()):
        if isinstance(value, str):
            raise Rejection(value)
        # After 0.7.4 a reason is a `LocalizedMessage`, which becomes text in a player's language.
        if hasattr(value, "render"):
            raise Rejection(value.render(_pid=state.current_player_id))
    raise Rejection("Invalid move.")


def reject_fatal_typo(game: Env, step: Original, action: str) -> Any:
    """Snake and Surround kill a player whose action they cannot read, and report nothing."""
    state = game.state.game_state
    mover = (state.get("snakes") or state["players"])[game.state.current_player_id]
    result = step(action)
    if mover.death_reason == "invalid move":
        raise Rejection("Died due to invalid move. Use [up], [down], [left] or [right].")
    return result


def reject_null_move(_game: Env, step: Original, action: str) -> Any:
    try:
        return step(action)
    except ValueError as error:
        if type(error).__name__ == "InvalidMoveError":
            raise Rejection("Illegal move.") from None
        raise


def reject_move_from_lake(game: Env, validate: Original, **move: int) -> Any:
    if (move["src_row"], move["src_col"]) in game.lakes:
        raise Rejection(
            f"Player {move['player_id']} must move one of their own pieces, not a lake."
        )
    return validate(**move)


def refuse_unreadable(_game: Env, is_valid: Original, *move: object) -> Any:
    """Tak's checks take for granted that squares are pairs of numbers and pieces are named."""
    try:
        return is_valid(*move)
    except (IndexError, TypeError, ValueError):
        return False


def reject_play_without_card(_game: Env, step: Original, action: str) -> Any:
    try:
        return step(action)
    except ValueError:
        if "[play]" in action:
            raise Rejection("Invalid play. Name a card and a center pile.") from None
        raise


def require_three_cards(_game: Env, parse: Original, action: str) -> Any:
    """Set would score one card named three times, and crashes on digits such as a superscript."""
    try:
        cards = parse(action)
    except ValueError:
        return None
    if cards and len(set(cards)) < len(cards):
        raise Rejection("Invalid action. The three cards must be different.")
    return cards


def ignore_empty_taboo(game: Env, step: Original, action: str) -> Any:
    """Some of Taboo's lists hold an empty word, which it finds in every clue."""
    state = game.state.game_state
    state["taboo_words"] = list(filter(None, state["taboo_words"]))
    return step(action)


def mark_stored_digit_hidden(
    game: Env, is_correct: Original, row: int, column: int, digit: int
) -> Any:
    """Sudoku wants its stored solution, even where the rules allow another digit so far."""
    board = game.state.game_state["board"]
    correct = is_correct(row, column, digit)
    if not correct and game.is_safe(board, row, column, digit):
        reason = (
            f"{digit} at ({row + 1}, {column + 1}) breaks no rule yet, but is not the solution."
        )
        raise Rejection(f"Invalid move. {reason}", hidden=True)
    return correct


def mark_wrong_letter_hidden(game: Env, step: Original, action: str) -> Any:
    try:
        return step(action)
    except Rejection as rejection:
        if "letter is incorrect" in rejection.reason:
            board = game.state.game_state["board"]
            cells = [
                tuple(map(int, at)) for at in re.findall(r"\[(\d+)\s(\d+)\s[a-zA-Z]\]", action)
            ]
            blanks = {(r, c) for r, row in enumerate(board) for c, x in enumerate(row) if x == "_"}
            rejection.hidden = not blanks.isdisjoint(cells)
        raise
