"""Lends the caller's Python interpreters to the nodes, so that those need no package index."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import ray

from .. import _native
from .._hosting import Game
from .._installation import installation
from .._source import Source


class _Kind(NamedTuple):
    for_games: bool
    with_numpy: bool


class _Interpreter(NamedTuple):
    kind: _Kind
    key: str
    component: Any
    """A reference, which only a node that lacks the interpreter fetches."""


class Loan(NamedTuple):
    interpreters: list[_Interpreter]

    def take(self) -> None:
        """On a worker: puts the interpreters that its node lacks into the node's cache."""
        for kind, key, component in self.interpreters:
            installation().import_interpreter(*kind, key, functools.partial(ray.get, component))


def lend(games: Iterable[Game], players: Iterable[object], numpy: bool = False) -> Loan:
    """On the caller: the plain one for harnesses, and any other that these run in.

    With `numpy`, harnesses that are yet to be written may import it.
    """
    kinds = {_Kind(False, False), _Kind(False, numpy or any(map(_imports_numpy, players)))}
    for game in games:
        name = str(game) if isinstance(game, str | Path) else ""
        if name.startswith("textarena:") or name.endswith(".py"):
            kinds.add(_Kind(True, _imports_numpy(name)))
    if not ray.is_initialized():
        ray.init()  # As its first task would.
    context = ray.get_runtime_context()
    session = context.get_node_id(), context.get_job_id()
    return Loan([_offer(kind, session) for kind in sorted(kinds)])


def _imports_numpy(code: object) -> bool:
    """Of Python in memory or in a file. A node sees to a file that only it can read."""
    if isinstance(code, Source):
        content = code.content
        content = content.encode(errors="replace") if isinstance(content, str) else content
        return code.name.endswith(".py") and _native.imports_numpy(content)
    if isinstance(code, str | os.PathLike) and (name := os.fspath(code)).endswith(".py"):
        with contextlib.suppress(OSError):
            return _native.imports_numpy(Path(name).read_bytes())
    return False


@functools.lru_cache(maxsize=4)
def _offer(kind: _Kind, _session: object) -> _Interpreter:
    """Kept, as long as its reference is good: a component takes tens of megabytes."""
    key, component = installation().export_interpreter(*kind)
    return _Interpreter(kind, key, ray.put(component))
