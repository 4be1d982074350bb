"""Ends the games that would ask a player without a legal move to move."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

from ..envs import Env
from .verdicts import Original

_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def _after_each_step(end_if_stuck: Callable[[Env, int], None]) -> Callable[..., Any]:
    """Makes a replacement for `step` from a look at the game and the player to move."""

    @functools.wraps(end_if_stuck)
    def replacement(game: Env, step: Original, action: str) -> Any:
        result = step(action)
        if not game.state.done:
            end_if_stuck(game, game.state.current_player_id)
        return result

    return replacement


def _lose(game: Env, player: int) -> None:
    game.state.set_winner(1 - player, f"Player {player} has no legal move.")


def _draw(game: Env) -> None:
    game.state.set_draw("No legal move is left.")


@_after_each_step
def breakthrough(game: Env, player: int) -> None:
    # A piece on the far row has already won, so the row ahead of any piece exists.
    own, forward = ("W", 1) if player == 0 else ("B", -1)
    if not any(
        game._is_valid_move(player, row, column, row + forward, target)
        for row, pieces in enumerate(game.state.game_state["board"])
        for column, piece in enumerate(pieces)
        if piece == own
        for target in range(max(column - 1, 0), min(column + 2, game.board_size))
    ):
        _lose(game, player)


@_after_each_step
def briscola(game: Env, player: int) -> None:
    """Forty cards do not go round three players."""
    if not game.state.game_state["players"][player]["hand"]:
        game._end_game()


@_after_each_step
def checkers(game: Env, player: int) -> None:
    if not game._has_legal_move(player):
        _lose(game, player)


@_after_each_step
def indian_poker(game: Env, player: int) -> None:
    """The ante can leave a player in debt, who then cannot afford even to fold."""
    if game.state.game_state["player_chips"][player] < 0:
        _lose(game, player)


@_after_each_step
def lines_of_action(game: Env, player: int) -> None:
    board, size = game.state.game_state["board"], game.BOARD_N
    own, enemy = "OX" if player == 0 else "XO"

    def can_move(row: int, column: int, down: int, right: int) -> bool:
        distance = game._count_pieces_on_line(row, column, down, right)
        if not (0 <= row + down * distance < size and 0 <= column + right * distance < size):
            return False
        *passed, target = (
            board[row + down * n][column + right * n] for n in range(1, distance + 1)
        )
        return target != own and enemy not in passed

    if not any(
        can_move(row, column, down, right)
        for row, column in itertools.product(range(size), repeat=2)
        if board[row][column] == own
        for down, right in itertools.product((-1, 0, 1), repeat=2)
        if down or right
    ):
        _lose(game, player)


@_after_each_step
def quantum_tic_tac_toe(game: Env, _player: int) -> None:
    if sum(row.count("") for row in game.state.game_state["board"]) < 2:
        _draw(game)


@_after_each_step
def stratego(game: Env, player: int) -> None:
    _, board = game.state.logs[-1]
    if board.endswith("Available Moves: "):
        _lose(game, player)


@_after_each_step
def tak(game: Env, player: int) -> None:
    """As in the board game, whoever shows more flat stones wins."""
    in_hand = game.players[player]
    if (in_hand["stones"] or in_hand["capstones"]) and any([] in row for row in game.board):
        return
    tops = {
        (row, column): stack[-1] if stack else ""
        for row, stacks in enumerate(game.board)
        for column, stack in enumerate(stacks)
    }
    for (row, column), top in tops.items():
        if top.endswith(str(player)):
            blockers = ("C",) if top.startswith("C") else ("C", "W")
            for down, right in _NEIGHBOURS:
                if not tops.get((row + down, column + right), "C").startswith(blockers):
                    return
    flats = Counter(top[-1] for top in tops.values() if top.startswith("F"))
    if flats["0"] == flats["1"]:
        _draw(game)
    else:
        winner = int(flats["1"] > flats["0"])
        reason = f"Player {player} has no legal move. Player {winner} shows more flat stones."
        game.state.set_winner(winner, reason)


@_after_each_step
def ultimate_tic_tac_toe(game: Env, _player: int) -> None:
    # The game fills a small board once it is won.
    if not any(" " in row for board in game.state.game_state["board"] for row in board):
        _draw(game)
