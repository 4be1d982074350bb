"""OpenSpiel's bots as Roundpen's players, and harnesses as OpenSpiel's bots."""

import random
import threading
from collections.abc import Callable
from typing import Any

import pyspiel

from .openspiel import OpenSpielGame, on_turn
from .openspiel_text import View


class SeatedBot:
    """A bot in one seat of one episode. It follows the episode on a state of its own."""

    def __init__(self, make_bot: Callable[[Any, int, int], Any], seed: int, seat: int) -> None:
        self._seat, self._state, self._followed = seat, _game_on_turn().initial_state(), 0
        own_seed = random.Random(f"{seed} {seat}").getrandbits(31)
        self._bot = make_bot(self._state.get_game(), seat, own_seed)
        self._bot.restart()
        self._chose_last = False

    def act(self, board: str) -> str:
        game = _game_on_turn()
        if board != game.observe(self._seat):
            raise RuntimeError("the bot was asked about another state than its game's")
        for move in game.history[self._followed :]:
            self._follow(move)
        self._followed, self._chose_last = len(game.history), True
        number = self._bot.step(self._state.clone())
        if (name := game.name_of(number)) is None:
            raise ValueError(
                f"the bot chose {number}, which is no legal action of player {self._seat}. Seats "
                "rotate, so pass a bot that is made for one player as a BotPlayer"
            )
        return name

    def _follow(self, move: int | list[int]) -> None:
        """As in OpenSpiel's own loop, a bot hears of every action but the ones that it chose."""
        state, chose_it, self._chose_last = self._state, self._chose_last, False
        if isinstance(move, list):
            state.apply_actions(move)
            return
        if not chose_it:
            self._bot.inform_action(state, state.current_player(), move)
        state.apply_action(move)


def _game_on_turn() -> OpenSpielGame:
    if (game := on_turn.get(threading.get_ident())) is None:
        raise TypeError("an OpenSpiel bot can only play a game of OpenSpiel's")
    return game


class HarnessBot(pyspiel.Bot):  # type: ignore[misc]
    def __init__(
        self, policy: Callable[[str], str], reset: Callable[[int, int], None], player: int
    ) -> None:
        super().__init__()
        self._policy, self._reset, self._player = policy, reset, player
        self._episodes = 0

    def player_id(self) -> int:
        return self._player

    def restart(self) -> None:
        """Loads the harness afresh, with other randomness each time."""
        self._reset(self._episodes, self._player)
        self._episodes += 1

    def restart_at(self, state: Any) -> None:
        self.restart()

    def step(self, state: Any) -> int:
        view = View(state.get_game())
        legal = view.actions(state, self._player)
        if not legal:
            raise ValueError(f"player {self._player} has no action to choose in this state")
        action = self._policy(view.board(state, self._player, list(legal)))
        return view.read(action, legal)
