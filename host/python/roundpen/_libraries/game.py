"""What the adapters of all three libraries share."""

import json
import math
import random
from abc import abstractmethod
from typing import Any

from roundpen_guest import Game, IllegalAction

UNBOUNDED = (-math.inf, math.inf)
_SEED_BITS = 31


class LibraryGame(Game):
    reward_range = UNBOUNDED

    @abstractmethod
    def sample_action(self, seed: int) -> str | None:
        """A random legal action, for where `legal_actions` has no list."""

    @abstractmethod
    def rewards_so_far(self) -> list[float]:
        """Each player's sum, for an episode that is cut off."""


def small_seed(seed: int) -> int:
    """A seed that fits a C++ `int`. A remainder would turn test seeds into training seeds."""
    return random.Random(seed).getrandbits(_SEED_BITS) if seed >> _SEED_BITS else seed


def _as_list(value: Any) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} has no form in JSON")
    return value.tolist()


to_json = json.JSONEncoder(default=_as_list, ensure_ascii=False, check_circular=False).encode


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


_decode = json.JSONDecoder(parse_constant=_refuse_constant, object_pairs_hook=_unique).decode


def read_json(action: str, longest: int) -> Any:
    """An untrusted action as strict JSON, which has no NaN and no repeated keys."""
    if len(action) > longest:
        raise IllegalAction(f"The action is longer than {longest} characters.")
    try:
        return _decode(action)
    except (ValueError, RecursionError):
        raise IllegalAction("The action is not valid JSON.") from None
