"""Corrections of what legal play leads to: crashes, endings and rewards."""

from typing import Any

from textarena import ObservationType

from ..envs import Env
from .verdicts import Original, Rejection


def pay_solved_puzzle(state: Env, _absent: Original, player_ids: list[int], reason: str) -> None:
    state.set_outcome(reward=1.0, reason=reason)


def accept_misnamed_winner(_state: Env, set_winner: Original, player_ids: int, reason: str) -> None:
    set_winner(player_ids, reason)


def set_single_winner(state: Env, _set_winners: Original, player_id: int, reason: str) -> None:
    state.set_winner(player_id, reason)


def pay_most_points(state: Env, _absent: Original, reward: int, reason: str) -> None:
    points = state.game_state["points_won"]
    state.set_winners([max(points, key=points.get)], reason)


def pay_lowest_score(state: Env, _absent: Original, reward: int, reason: str) -> None:
    players = state.game_state["players"]
    state.set_winners([min(players, key=lambda player: players[player]["score"])], reason)


def forget_defused_bombs(game: Env, check_winner: Original) -> Any:
    """Stratego keeps a defused bomb in its owner's list, and crashes once the square is empty."""
    for player, squares in game.player_pieces.items():
        pieces = {(row, column): game.board[row][column] for row, column in squares}
        squares[:] = [at for at, piece in pieces.items() if piece and piece["player"] == player]
    return check_winner()


def win_before_discarding(game: Env, step: Original, action: str) -> Any:
    """SpiteAndMalice crashes if the action that empties the payoff pile goes on to discard."""
    try:
        return step(action)
    except IndexError:
        if game._handle_game_end_check():
            return game.state.step()
        raise


def lose_on_mine(game: Env, step: Original, action: str) -> Any:
    try:
        return step(action)
    except Rejection as rejection:
        if not rejection.reason.startswith("You hit a mine"):
            raise
        game.state.set_outcome(game._get_percentage_completion(), rejection.reason)
        return game.state.step()


def pay_best_arm(game: Env, step: Original, action: str) -> Any:
    """Bandit never recognizes the best arm, and pays the regret, which is 0 for that arm alone."""
    result = step(action)
    if game.state.done and game.state.rewards[0] == 0:
        game.state.set_outcome(1.0, "You chose the best button.")
    elif game.state.done:
        game.state.set_outcome(0.0, "You chose an incorrect button.")
    return result


def allow_dark_start(game: Env, completion: Original) -> Any:
    """LightsOut divides by the lights that were on at first, and its shuffle can leave none."""
    return completion() if game._initial_on else 0.0


def end_without_words(game: Env, current_word: Original, team: int) -> Any:
    """Taboo crashes once a team has guessed all its words. Its step ends after the last round."""
    state = game.state.game_state
    words = state["team_word_pairs"][team]
    if state["team_word_indices"][team] < len(words):
        return current_word(team)
    state["round"] = state["max_rounds"] + 1
    return words[-1]


def supply_message_type(_state: Env, add: Original, **message: Any) -> None:
    """CharacterConclave leaves out a required argument, and so crashes on every action."""
    kind = ObservationType.PLAYER_ACTION if "from_id" in message else ObservationType.GAME_MESSAGE
    add(**{"observation_type": kind, **message})
