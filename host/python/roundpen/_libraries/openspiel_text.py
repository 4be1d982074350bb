"""The text of OpenSpiel's games: boards, the names of actions, and rules."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import open_spiel
import pyspiel

from roundpen_guest import IllegalAction

from . import rules
from .game import to_json

_SHORT_NAME = re.compile(r'GameType \w+\s*\{\s*(?:/\*[^*]*\*/\s*)?"(\w+)"')
_FIRST_DECLARATION = re.compile(r"^(?:class|struct|enum) \w+[^;]*\{", re.MULTILINE)
# One that stands right above a constant is about that constant.
_COMMENT = re.compile(r"(?:^//.*\n)+(?=\n|namespace|#)", re.MULTILINE)


class View:
    """How one game's states are shown to its players."""

    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        self.has_list = not kind.action_structs_only
        offered = [
            "observation_string",
            "information_state_string",
            "observation_tensor",
            "information_state_tensor",
        ]
        readers = [name for name in offered if getattr(kind, f"provides_{name}")]
        # With nothing hidden, the information state is only a list of the numbers of all actions.
        hides = kind.information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
        # Some games in Python have an observer and do not declare it.
        self._fields = {"observation": (readers or offered)[0]}
        if hides and readers[:2] == offered[:2]:
            self._fields["information_state"] = offered[1]

    def actions(self, state: Any, player: int) -> dict[str, int]:
        """The legal actions by name. Those that share a name get their numbers after it."""
        legal = state.legal_actions(player) if self.has_list else []
        names = [" ".join(state.action_to_string(player, it).split()) for it in legal]
        if len(named := dict(zip(names, legal, strict=True))) == len(legal):
            return named
        counts, pairs = Counter(names), zip(names, legal, strict=True)
        return {name if counts[name] == 1 else f"{name} #{it}": it for name, it in pairs}

    @staticmethod
    def read(action: str, legal: dict[str, int]) -> int:
        """Only by name: some names are numbers, and not those of their actions."""
        if (number := legal.get(action.strip())) is None:
            raise IllegalAction("The action is not in legal_actions.")
        return number

    def board(self, state: Any, player: int, legal: Sequence[str]) -> str:
        """Never `str(state)`, which shows everything."""
        board = {key: getattr(state, read)(player) for key, read in self._fields.items()}
        board["player"] = player
        return to_json({**board, "legal_actions": legal} if self.has_list else board)


def describe(game: Any) -> str:
    kind = game.get_type()
    if kind.action_structs_only:
        form, example = game.action_struct_spec()
        actions = f"An action is a JSON object of the form {form}, such as {example}."
    else:
        actions = 'An action is one entry of "legal_actions", spelled exactly so, without quotes.'
    facts = [f"This is OpenSpiel's {kind.long_name}. A player's result is its return."]
    if kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        facts.append("Players act at the same time: none sees another's action before it chooses.")
    facts.append(rules.settings(dict(sorted(game.get_parameters().items()))))
    if isinstance(game, pyspiel.MatrixGame):
        facts.append("The returns, by the actions of players 0 and 1:")
        facts += [
            f"- {game.row_action_name(row)}, {game.col_action_name(col)}: "
            f"{game.row_utility(row, col):g}, {game.col_utility(row, col):g}"
            for row in range(game.num_rows())
            for col in range(game.num_cols())
        ]
    parts = {"actions": actions, "facts": "\n".join(filter(None, facts))}
    return rules.fill("openspiel_rules.md", **parts, documentation=_documentation(game))


def _documentation(game: Any) -> str:
    """A game in C++ is documented at the top of its header, which OpenSpiel's package holds."""
    if not type(game).__module__.startswith("pyspiel"):
        return rules.documentation_of(game, [pyspiel.Game], with_module=True)
    names, parameters = [game.get_type().short_name], game.get_parameters()
    while isinstance(parameters := parameters.get("game"), dict):
        names.append(parameters["name"])
    comments = []
    for header in filter(None, map(_headers().get, names)):
        top = _FIRST_DECLARATION.split(header.read_text(encoding="utf-8"), maxsplit=1)[0]
        comments += [it for it in _COMMENT.findall(top) if "Licensed under" not in it]
    return re.sub(r"(?m)^// ?", "", "\n".join(comments)) or rules.NO_DOCUMENTATION


@functools.cache
def _headers() -> dict[str, Path]:
    """By the names of the games that the source file beside each one registers."""
    root = Path(next(iter(open_spiel.__path__)))
    headers = [*root.glob("games/*/*.h"), *root.glob("game_transforms/*.h")]
    return {
        name: header
        for header in sorted(headers)
        if (source := header.with_suffix(".cc")).exists()
        for name in _SHORT_NAME.findall(source.read_text(encoding="utf-8", errors="replace"))
    }
