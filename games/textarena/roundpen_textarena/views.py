"""The text that a player sees, made from the messages sent to them.

TextArena's observation wrappers go through the whole history at every step. These views give
the same text from the new messages alone. They are immutable, so copies of a game share them.
"""

from abc import ABC, abstractmethod
from typing import Self

from textarena import GAME_ID, ObservationType, ObservationWrapper, wrappers

from .cloning import Immutable, clone
from .envs import Env, Message

_PROMPT = ObservationType.PROMPT
_BOARD = ObservationType.GAME_BOARD
_NOT_NEWS = (ObservationType.PLAYER_ACTION, ObservationType.GAME_ADMIN)


class View(Immutable, ABC):
    """What one player has seen so far."""

    @abstractmethod
    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
        """The view once these messages have arrived. `roles` names their senders."""

    @abstractmethod
    def text(self) -> str:
        """The observation."""


def _sender_name(sender: int, roles: dict[int, str]) -> str:
    return "GAME" if sender == GAME_ID else roles.get(sender, f"Player {sender}")


class _Transcript(View):
    """Every message, with its sender."""

    def __init__(self, history: str = "") -> None:
        self._history = history

    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
        lines = [f"\n[{_sender_name(sender, roles)}] {text}" for sender, text, _ in messages]
        return type(self)(self._history + "".join(lines))

    def text(self) -> str:
        return self._history


class _News(_Transcript):
    """The game's own messages."""

    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
        lines = [f"\n {text}" for _, text, kind in messages if kind not in _NOT_NEWS]
        return type(self)(self._history + "".join(lines))


class _Board(View):
    """The first prompt and the latest board."""

    def __init__(self, prompt: str = "", board: str = "") -> None:
        self._prompt = prompt
        self._board = board

    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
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

    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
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

    def after(self, messages: list[Message], roles: dict[int, str]) -> Self:
        earlier, board, later = self._parts
        for sender, text, kind in messages:
            if kind is _BOARD:
                earlier, board, later = earlier + later, f"\n{text}", ""
            else:
                later += f"\n[{_sender_name(sender, roles)}]\t{text}"
        return type(self)(earlier, board, later)

    def text(self) -> str:
        return "".join(self._parts)


_VIEWS: dict[tuple[type, ...], View] = {
    # Without a wrapper TextArena gives a list of messages, where a harness needs text.
    (): _Transcript(),
    (wrappers.LLMObservationWrapper,): _Transcript(),
    (wrappers.GameMessagesObservationWrapper,): _News(),
    (wrappers.GameBoardObservationWrapper,): _Board(),
    (wrappers.GameMessagesAndCurrentBoardObservationWrapper,): _NewsAndBoard(),
    (wrappers.SettlersOfCatanObservationWrapper,): _TranscriptAndBoard(),
}


def blank_view(layers: list[Env]) -> View:
    """The view that stands for an environment's observation wrappers, before any message."""
    return _VIEWS[tuple(type(layer) for layer in layers if isinstance(layer, ObservationWrapper))]
