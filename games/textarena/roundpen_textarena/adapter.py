"""A TextArena environment as a Roundpen game."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from roundpen_guest import Ending, Game, IllegalAction

from . import hints
from .cloning import Memo, clone
from .corrections.overriding import correct_game, correct_state
from .corrections.verdicts import Rejection
from .envs import Env, Message, layers
from .facts import CONSTANT_ATTRIBUTES
from .legal_actions import listed_actions
from .preview import Preview, preview
from .views import View, blank_views

if TYPE_CHECKING:
    from typing import Self


class TextArenaGame(Game):
    """Plays each episode on a new environment, since TextArena's keep history across resets."""

    def __init__(
        self,
        make_env: Callable[[], Env],
        name: str = "TextArena game",
        keep_hints: bool = False,
        known: Preview | None = None,
    ) -> None:
        """`make_env` gives a new environment, wrapped or not. `known` saves a trial episode."""
        known = known or preview(make_env)
        self.name = name
        self.players = known.players
        self.reward_range = known.reward_range
        self.rules = "".join(
            str(text) for _, text, _ in hints.without_hints(known.prompts, known.family)
        )
        self._make_env = make_env
        self._family = known.family
        self._keep_hints = keep_hints

        # The episode: the outermost wrapper, which takes actions, and the game inside.
        self._env: Env = None
        self._game: Env = None
        self._views: list[View] = []
        self._latest_messages: list[Message] = []

    def reset(self, seed: int) -> None:
        stack = layers(self._make_env())
        self._env, self._game = stack[0], stack[-1]
        correct_game(self._game, self._family)
        self._env.reset(num_players=self.players, seed=seed)
        correct_state(self._game.state, self._family)
        self._views = blank_views(stack, self.players)
        self._begin_turn()

    def player(self) -> int:
        return int(self._game.state.current_player_id)

    def observe(self, player: int) -> str:
        # Messages for those who are not to move stay queued, as they do in TextArena.
        queued = self._game.state.observations[player]
        return (self._view_after(player, queued) if queued else self._views[player]).text()

    def step(self, action: str) -> Ending | None:
        try:
            done, _ = self._env.step(action)
        except Rejection as rejection:
            reason = rejection.reason if self._keep_hints else hints.strip(rejection.reason)
            raise IllegalAction(reason, hidden=rejection.hidden) from None
        except ValueError as error:
            # Python refuses to convert thousands of digits, and no game expects that.
            if "for integer string conversion" in str(error):
                raise IllegalAction("The number is too long.") from None
            raise
        if done or self._game.state.done:
            return self._ending()
        self._begin_turn()
        return None

    def legal_actions(self) -> list[str] | None:
        if self._game.state.done:
            return []
        return listed_actions(self._game, self._family, self._latest_messages)

    def copy(self) -> Self:
        twin = copy.copy(self)
        if self._env is not None:
            twin._env, twin._game = clone((self._env, self._game), self._ready_copies())
            twin._views = self._views.copy()
        return twin

    def _ready_copies(self) -> Memo:
        """Spares `clone` the long parts whose content never changes."""
        logs = self._game.state.logs
        constants = [
            getattr(self._game, name) for name in CONSTANT_ATTRIBUTES.get(self._family, ())
        ]
        return {id(logs): logs.copy()} | {id(constant): constant for constant in constants}

    def _begin_turn(self) -> None:
        # Exactly once a turn: this empties the player's queue, and some games add to it.
        player, self._latest_messages = self._game.get_observation()
        self._views[player] = self._view_after(player, self._latest_messages)

    def _view_after(self, player: int, messages: list[Message]) -> View:
        if not self._keep_hints:
            messages = hints.without_hints(messages, self._family)
        return self._views[player].after(messages, self._game)

    def _ending(self) -> Ending:
        state = self._game.state
        if state.rewards is None:
            raise RuntimeError("the game ended without rewards")
        rewards = [float(state.rewards[player]) for player in range(self.players)]
        if any(map(math.isnan, rewards)):
            raise RuntimeError(f"the game's rewards are not all numbers: {rewards}")
        low, high = self.reward_range
        if not low <= min(rewards) <= max(rewards) <= high:
            if not self._family:
                advice = "give its class a `reward_range = (low, high)`"
                raise RuntimeError(f"the game paid {rewards}, outside {low} to {high}: {advice}")
            rewards = [min(max(reward, low), high) for reward in rewards]
        reason = state.game_info[0].get("reason") or ""
        # Stratego puts one of its reasons in a list.
        text = " ".join(map(str, reason)) if isinstance(reason, list) else str(reason)
        return Ending(rewards, text)
