"""Lends the caller's Python interpreters to the nodes, since two builds can play differently."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import ray

from .. import _native
from .._hosting import Game
from .._installation import SHIPPED, installation, shipped_in
from .._source import Source
from ..errors import HostError

_BUILD = "sha256"


class _Kind(NamedTuple):
    for_games: bool
    with_numpy: bool


class _Interpreter(NamedTuple):
    kind: _Kind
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
            if any(installation().interpreter(*it.kind) != it.build for it in self.interpreters):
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
    """Kept, as long as its reference is good: the files take tens of megabytes."""
    build = installation().interpreter(*kind)
    for root in _roots():
        for mark in root.glob(f"*-interpreter/*/{_BUILD}"):
            if mark.read_text() == build:
                files = {file.name: file.read_bytes() for file in mark.parent.iterdir()}
                return _Interpreter(kind, build, mark.parent.relative_to(root), ray.put(files))
    raise HostError("the Python interpreter has been removed from the cache")


def _roots() -> tuple[Path, Path]:
    """Where an interpreter is looked for, in order."""
    return Path(SHIPPED), _native.cache_folder()
