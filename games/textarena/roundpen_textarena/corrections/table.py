"""Every correction. docs/textarena.md describes each, and tests/data/textarena has its cases."""

from collections.abc import Callable
from typing import Any, NamedTuple

from . import dead_ends, endings, searches, verdicts

EVERY_GAME = "*"


class Correction(NamedTuple):
    name: str
    family: str
    # A method of the game, or with `state.` in front, of its state.
    method: str
    replacement: Callable[..., Any]


_ROWS: tuple[tuple[str, str, str, Callable[..., Any]], ...] = (
    # Every rejection is seen, and is deserved.
    ("rejection", EVERY_GAME, "state.set_invalid_move", verdicts.raise_rejection),
    ("snake-typo", "Snake", "step", verdicts.reject_fatal_typo),
    ("surround-typo", "Surround", "step", verdicts.reject_fatal_typo),
    ("set-same-card", "Set", "_parse_action", verdicts.require_three_cards),
    ("taboo-empty-word", "Taboo", "step", verdicts.ignore_empty_taboo),
    # An illegal move that crashes is illegal.
    ("chess-null-move", "Chess", "step", verdicts.reject_null_move),
    ("spite-no-card", "SpiteAndMalice", "step", verdicts.reject_play_without_card),
    ("stratego-lake", "Stratego", "_validate_move", verdicts.reject_move_from_lake),
    ("tak-bad-placement", "Tak", "_is_valid_placement", verdicts.refuse_unreadable),
    ("tak-bad-movement", "Tak", "_is_valid_movement", verdicts.refuse_unreadable),
    # What a player cannot see is not held against them.
    ("crosswords-letter", "Crosswords", "step", verdicts.mark_wrong_letter_hidden),
    ("minesweeper-mine", "Minesweeper", "step", endings.lose_on_mine),
    ("sudoku-digit", "Sudoku", "_is_move_correct", verdicts.mark_stored_digit_hidden),
    # A win that crashes is a win, and other legal play does not crash either.
    ("briscola-win", "Briscola", "state.set_outcome", endings.pay_most_points),
    ("checkers-win", "Checkers", "state.set_winners", endings.set_single_winner),
    ("conclave-message", "CharacterConclave", "state.add_observation", endings.supply_message_type),
    ("fifteen-win", "FifteenPuzzle", "state.set_winners", endings.pay_solved_puzzle),
    ("golf-win", "Golf", "state.set_outcome", endings.pay_lowest_score),
    ("lights-out-dark", "LightsOut", "_get_percentage_completion", endings.allow_dark_start),
    ("spite-win", "SpiteAndMalice", "step", endings.win_before_discarding),
    ("stratego-bomb", "Stratego", "_check_winner", endings.forget_defused_bombs),
    ("taboo-last-word", "Taboo", "_get_current_word_for_team", endings.end_without_words),
    ("tak-win", "Tak", "state.set_winner", endings.accept_misnamed_winner),
    # A player with no legal move ends the episode.
    ("breakthrough-stuck", "Breakthrough", "step", dead_ends.breakthrough),
    ("briscola-stuck", "Briscola", "step", dead_ends.briscola),
    ("checkers-stuck", "Checkers", "step", dead_ends.checkers),
    ("indian-poker-stuck", "IndianPoker", "step", dead_ends.indian_poker),
    ("lines-of-action-stuck", "LinesOfAction", "step", dead_ends.lines_of_action),
    ("quantum-stuck", "QuantumTicTacToe", "step", dead_ends.quantum_tic_tac_toe),
    ("stratego-stuck", "Stratego", "step", dead_ends.stratego),
    ("tak-stuck", "Tak", "step", dead_ends.tak),
    ("ultimate-stuck", "UltimateTicTacToe", "step", dead_ends.ultimate_tic_tac_toe),
    # Every seed starts within the fuel of one call.
    ("sokoban-search", "Sokoban", "reset", searches.build_sokoban_level),
    ("sudoku-search", "Sudoku", "_count_solutions", searches.count_sudoku_solutions),
    # Better play pays more.
    ("bandit-reward", "Bandit", "step", endings.pay_best_arm),
)

CORRECTIONS = [Correction(*row) for row in _ROWS]
