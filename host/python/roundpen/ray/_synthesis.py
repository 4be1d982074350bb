"""Searches, with one task and one store for each family of games."""

from __future__ import annotations

import os
import queue
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import ray
from ray import exceptions

from .. import _cancel, _commands, _native
from .._hosting import Game
from .._players import Model
from .._request import Request
from .._source import Code, Source
from ..errors import HostError
from ..options import SynthOptions
from ..results import Progress, Synthesis
from ._interpreters import Loan, lend
from ._stores import STORES, claimed, pack, unpack
from ._tasks import RETRIES, launch, part_of, portable, supervising

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEATHS = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
)


class _Update(NamedTuple):
    store: bytes | None
    steps: list[Progress]
    results: list[Synthesis]


def synthesize(
    games: Sequence[Game],
    model: str | Model,
    out: str | os.PathLike[str],
    *,
    start_from: Code | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[SynthOptions],
) -> list[Synthesis]:
    """As `roundpen.synthesize` with a list of games. The variants of a game share a worker.

    Stores come back to `out` after each candidate, and the same `out` resumes from them.
    A callable `model` runs on the workers, and `progress` runs here.
    """
    if isinstance(games, str):
        raise TypeError("games is a list")
    out, request = Path(out), Request(SynthOptions, options, games, harness=start_from)
    given = dict(zip(request.games, games, strict=True))
    families: dict[str, list[Game]] = {}
    files: dict[str, Path] = {}
    for name, family, file in _native.families(request, out):
        families.setdefault(family, []).append(given.get(name, name))
        files[name] = file
    source = None if start_from is None else portable(start_from, next(iter(files)))
    played = (game for members in families.values() for game in members)
    loan = lend(played, [source, options.get("opponent")], options.get("language") != "rust")
    running: dict[Any, str] = {}
    deaths: Counter[str] = Counter()
    found: dict[str, Synthesis] = {}

    parts, before = {}, 0
    for family, members in families.items():
        parts[family] = part_of(options, before, before + len(members), len(files))
        before += len(members)

    def start(family: str) -> None:
        store = pack(out / STORES / family)
        # Ray's own retry would start from the store as it was first sent, and pay again.
        task = launch(_search, 0, parts[family], loan, families[family], model, source, store)
        running[task] = family

    with claimed(out), supervising(running):
        for family in families:
            start(family)
        while running:
            [task], _ = ray.wait(list(running))
            family = running[task]
            try:
                update: _Update = ray.get(next(task))
            except StopIteration:
                del running[task]
                continue
            except _DEATHS as error:
                deaths[family] += 1
                if deaths[family] > RETRIES:
                    raise HostError(f"the workers of {family} keep dying: {error}") from error
                del running[task]
                start(family)
                continue
            unpack(out / STORES / family, update.store)
            for result in update.results:
                _native.replace_file(files[result.game], result.code.encode())
                result["harness"] = str(files[result.game])
                found[result.game] = result
            if progress is not None:
                for step in update.steps:
                    progress(step)
    return [found[name] for name in files]


def _search(
    options: SynthOptions,
    loan: Loan,
    games: list[Game],
    model: str | Model,
    source: Source | None,
    store: bytes | None,
) -> Iterator[_Update]:
    heard: queue.SimpleQueue[Progress | None] = queue.SimpleQueue()
    switch = threading.Event()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        run = Path(folder)
        unpack(run, store)

        def search() -> list[Synthesis]:
            loan.take()
            return _commands.synthesize(
                games, model, run, start_from=source, progress=heard.put, **options
            )

        try:
            results = thread.submit(_cancel.under, switch, search)
            results.add_done_callback(lambda _: heard.put(None))
            news: list[Progress | None] = []
            while None not in news:
                try:
                    # Ray's cancellation does not wake a thread that waits.
                    news = [heard.get(timeout=0.1)]
                except queue.Empty:
                    continue
                news += [heard.get() for _ in range(heard.qsize())]
                yield _Update(pack(run), [step for step in news if step is not None], [])
            yield _Update(None, [], results.result())
        finally:
            switch.set()
