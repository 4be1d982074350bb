"""Chooses a script's checks, and runs each in a folder of its own."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

Check = Callable[..., None]


def named(checks: Sequence[Check], words: Sequence[str]) -> list[Check]:
    chosen = [it for it in checks if all(word in it.__name__ for word in words)]
    assert chosen, "no check has such a name"
    return chosen


def run_check(check: Check, *arguments: object, prefix: str = "round pén ") -> None:
    """The check gets the arguments, and then its folder."""
    with tempfile.TemporaryDirectory(prefix=prefix) as scratch:
        check(*arguments, Path(scratch))
    print("ok:", check.__name__.replace("_", " "), flush=True)
