"""The text that a player sees, made from the messages sent to them.

TextArena's observation wrappers go through the whole history at every step. These views give
the same text from the new messages alone. They are immutable, so copies of a game share them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from textarena import GAME_ID, ObservationType, ObservationWrapper, wrappers

from .cloning import Immutable, clone
from .envs import Env, Message

if TYPE_CHECKING:
    from typing import Self

_PROMPT = ObservationType.PROMPT
_BOARD = ObservationType.GAME_BOARD
_NOT_NEWS = (ObservationType.PLAYER_ACTION, ObservationType.GAME_ADMIN)


class View(Immutable, ABC):
    """What one player has seen so far."""

    @abstractmethod
    def after(self, messages: list[Message], game: Env) -> Self:
        """The view once these messages have arrived."""

    @abstractmethod
    def text(self) -> str:
        """The observation."""


def _sender_name(sender: int, game: Env) -> object:
    return "GAME" if sender == GAME_ID else game.state.role_mapping.get(sender, f"Player {sender}")


class _Transcript(View):
    """Every message, with its sender."""

    def __init__(self, history: str = "") -> None:
        self._history = history

    def after(self, messages: list[Message], game: Env) -> Self:
        lines = [f"\n[{_sender_name(sender, game)}] {text}" for sender, text, _ in messages]
        return type(self)(self._history + "".join(lines))

    def text(self) -> str:
        return self._history


class _News(_Transcript):
    """The game's own messages."""

    def after(self, messages: list[Message], game: Env) -> Self:
        lines = [f"\n {text}" for _, text, kind in messages if kind not in _NOT_NEWS]
        return type(self)(self._history + "".join(lines))


class _Board(View):
    """The first prompt and the latest board."""

    def __init__(self, prompt: str = "", board: str = "") -> None:
        self._prompt = prompt
        self._board = board

    def after(self, messages: list[Message], game: Env) -> Self:
        prompt, board = self._prompt, self._board
        for _, text, kind in messages:
            if kind is _BOARD:
                board = text
            elif kind is _PROMPT:
                prompt = prompt or text
        return type(self)(prompt, board)

    def text(self) -> str:
        return f"{self._prompt}\n\n{self._board}"


class _NewsAndBoard(View):
    """The latest prompt, the game's own messages and the latest board, if there is one."""

    def __init__(self, prompt: str = "", news: str = "", board: str = "") -> None:
        self._prompt = prompt
        self._news = news
        self._board = board

    def after(self, messages: list[Message], game: Env) -> Self:
        prompt, news, board = self._prompt, self._news, self._board
        for _, text, kind in messages:
            if kind is _BOARD:
                board = text
            elif kind is _PROMPT:
                prompt = text
            elif kind not in _NOT_NEWS:
                news = f"{news}\n{text}"
        return type(self)(prompt, news, board)

    def text(self) -> str:
        return f"{self._prompt}\n\n{self._news.strip()}\n\n{self._board}"


class _TranscriptAndBoard(View):
    """Every message with its sender, but of the boards only the latest, in its place."""

    def __init__(self, earlier: str = "", board: str = "", later: str = "") -> None:
        self._parts = (earlier, board, later)

    def after(self, messages: list[Message], game: Env) -> Self:
        earlier, board, later = self._parts
        for sender, text, kind in messages:
            if kind is _BOARD:
                earlier, board, later = earlier + later, f"\n{text}", ""
            else:
                later += f"\n[{_sender_name(sender, game)}]\t{text}"
        return type(self)(earlier, board, later)

    def text(self) -> str:
        return "".join(self._parts)


class _Wrapped(View):
    """What wrappers of any other kind make of the messages. It works on copies of them."""

    def __init__(self, player: int, inside_out: list[Env], text: str = "") -> None:
        self._player = player
        self._wrappers = inside_out
        self._text = text

    def after(self, messages: list[Message], game: Env) -> Self:
        copies = [clone(wrapper, {id(wrapper.env): game}) for wrapper in self._wrappers]
        observation: object = list(messages)
        for wrapper in copies:
            observation = wrapper.observation(self._player, observation)
        return type(self)(self._player, copies, str(observation))

    def text(self) -> str:
        return self._text


_VIEWS: dict[tuple[type, ...], View] = {
    # Without a wrapper TextArena gives a list of messages, where a harness needs text.
    (): _Transcript(),
    (wrappers.LLMObservationWrapper,): _Transcript(),
    (wrappers.GameMessagesObservationWrapper,): _News(),
    (wrappers.GameBoardObservationWrapper,): _Board(),
    (wrappers.GameMessagesAndCurrentBoardObservationWrapper,): _NewsAndBoard(),
    (wrappers.SettlersOfCatanObservationWrapper,): _TranscriptAndBoard(),
}


def blank_views(layers: list[Env], players: int) -> list[View]:
    """Each player's view through an environment's wrappers, before any message."""
    inside_out = [layer for layer in layers[::-1] if ObservationWrapper in type(layer).__mro__]
    known = _VIEWS.get(tuple(map(type, inside_out)))
    return [known] * players if known else [_Wrapped(seat, inside_out) for seat in range(players)]
