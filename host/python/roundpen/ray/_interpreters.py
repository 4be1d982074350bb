"""Lends the caller's Python interpreters to the nodes, since two builds can play differently."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import ray

from .. import _native
from .._hosting import Game
from .._installation import SHIPPED, installation, shipped_in
from ..errors import HostError

_BUILD = "sha256"


class _Interpreter(NamedTuple):
    for_games: bool
    build: str
    place: Path
    """Its folder, within a cache."""
    files: Any
    """A reference, which only a node that lacks them fetches."""

    def is_here(self) -> bool:
        marks = (root / self.place / _BUILD for root in _roots())
        return next((mark.read_text() for mark in marks if mark.is_file()), None) == self.build


class Loan(NamedTuple):
    interpreters: list[_Interpreter]

    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        """On a worker: the package uses these interpreters meanwhile."""
        at_hand = all(it.is_here() for it in self.interpreters)
        with shipped_in(SHIPPED if at_hand else str(self._fetched())):
            if any(
                installation().interpreter(it.for_games) != it.build for it in self.interpreters
            ):
                raise HostError("a node has another release of Roundpen than the caller")
            yield

    def _fetched(self) -> Path:
        builds = "".join(it.build for it in self.interpreters).encode()
        folder = _native.cache_folder() / "lent" / hashlib.sha256(builds).hexdigest()[:32]
        if folder.is_dir():
            return folder
        folder.parent.mkdir(0o755, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            for it in self.interpreters:
                (draft / it.place).mkdir(parents=True)
                for name, content in ray.get(it.files).items():
                    (draft / it.place / name).write_bytes(content)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # Else another worker of this node was quicker.
                    raise
        return folder


def lend(games: Iterable[Game]) -> Loan:
    """On the caller: the one for harnesses, and the one for games if any of these runs in it."""
    names = [str(game) for game in games if isinstance(game, str | Path)]
    in_python = any(name.startswith("textarena:") or name.endswith(".py") for name in names)
    if not ray.is_initialized():
        ray.init()  # As its first task would.
    context = ray.get_runtime_context()
    session = context.get_node_id(), context.get_job_id()
    return Loan([_offer(for_games, session) for for_games in {False, in_python}])


@functools.lru_cache(maxsize=2)
def _offer(for_games: bool, _session: object) -> _Interpreter:
    """Kept, as long as its reference is good: the files take tens of megabytes."""
    build = installation().interpreter(for_games)
    for root in _roots():
        for mark in root.glob(f"*-interpreter/*/{_BUILD}"):
            if mark.read_text() == build:
                files = {file.name: file.read_bytes() for file in mark.parent.iterdir()}
                return _Interpreter(for_games, build, mark.parent.relative_to(root), ray.put(files))
    raise HostError("the Python interpreter has been removed from the cache")


def _roots() -> tuple[Path, Path]:
    """Where an interpreter is looked for, in order."""
    return Path(SHIPPED), _native.cache_folder()
