"""Works on the items of an iterable side by side, and yields the results in order."""

from __future__ import annotations

import contextvars
import functools
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from . import _cancel

T = TypeVar("T")
R = TypeVar("R")

# Items taken ahead for each worker, so that one that takes long leaves no core idle.
_LOOK_AHEAD = 128


def side_by_side(
    work: Callable[[T], R], items: Iterable[T], workers: int
) -> Generator[R, None, None]:
    """The items are read on another thread, as the next may be waiting for a result."""
    pool, switch = ThreadPoolExecutor(workers), threading.Event()
    room = threading.Semaphore(workers * _LOOK_AHEAD)
    pending: queue.SimpleQueue[Future[R] | BaseException | None] = queue.SimpleQueue()

    def feed() -> None:
        try:
            for item in items:
                job = functools.partial(_cancel.under, switch, functools.partial(work, item))
                pending.put(pool.submit(contextvars.copy_context().run, job))
                room.acquire()
                if switch.is_set():
                    return
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    try:
        # A daemon, so that an iterable that waits for good does not keep Python from ending.
        threading.Thread(target=contextvars.copy_context().run, args=(feed,), daemon=True).start()
        while (news := pending.get()) is not None:
            if isinstance(news, BaseException):
                raise news
            yield news.result()
            room.release()
    finally:
        switch.set()
        room.release()
        pool.shutdown(wait=False, cancel_futures=True)
