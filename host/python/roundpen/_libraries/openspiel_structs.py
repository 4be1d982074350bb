"""OpenSpiel's games whose actions are structures, and have neither numbers nor a list."""

import random
import string
from typing import Any

import pyspiel

from roundpen_guest import IllegalAction

from .game import read_json, to_json

_LONGEST = 4096
_GUESSES = 100_000


def read(state: Any, text: str) -> Any:
    """The action as the game's own structure. Raises `IllegalAction`."""
    game = state.get_game()
    fields = to_json(read_json(text, _LONGEST))
    try:
        action = game.ActionStruct(fields)
        verdict = state.validate_action_struct(action)
    except (RuntimeError, LookupError, TypeError, ValueError):
        form = game.action_struct_spec()[0]
        raise IllegalAction(f"The action must be {form}, and name what the game has.") from None
    if not verdict.ok():
        raise IllegalAction(verdict.message())
    return action


def sample(state: Any, seed: int) -> str | None:
    if isinstance(state, pyspiel.CrosswordState) and not state.get_game().num_words():
        return _random_letters(state, random.Random(seed))
    action = state.get_action_struct_sampler(seed).sample_action_struct()
    return None if action is None else str(action.to_json())


def _random_letters(state: Any, rng: random.Random) -> str | None:
    """Crossword's own sampler needs a list of words, and by default the game has none."""
    board, make = state.board(), state.get_game().ActionStruct
    unsolved = [at for at, solved in enumerate(state.clue_solved()) if not solved]
    clues = [pyspiel.crossword.clue_id(board.clue(at)) for at in unsolved]
    for _ in range(_GUESSES):
        clue = rng.choice(clues)
        word = "".join(rng.choices(string.ascii_uppercase, k=len(board.answer(clue))))
        if state.validate_action_struct(make(clue, word)).ok():
            return to_json({"clue_id": clue, "word": word})
    return None
