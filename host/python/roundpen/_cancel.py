"""Cancels work that runs on another thread, where Ctrl-C does not reach."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from .errors import HostError

P = ParamSpec("P")
T = TypeVar("T")

_switches: ContextVar[tuple[threading.Event, ...]] = ContextVar("switches", default=())


def check() -> None:
    """Called by the native module while it waits."""
    switches = _switches.get()
    # At exit Python waits for pools, whose work nobody is left to read.
    abandoned = switches and not threading.main_thread().is_alive()
    if abandoned or any(switch.is_set() for switch in switches):
        raise HostError("cancelled")


def under(switch: threading.Event, work: Callable[[], T]) -> T:
    """Do work whose jobs end when the switch is set."""
    token = _switches.set((*_switches.get(), switch))
    try:
        check()
        return work()
    finally:
        _switches.reset(token)


async def run_async(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """As `asyncio.to_thread`, but cancelling the task ends an evaluation, a search or a match."""
    import asyncio  # Slow to import, and every start of the command would pay.

    switch = threading.Event()
    try:
        return await asyncio.to_thread(under, switch, lambda: function(*args, **kwargs))
    finally:
        switch.set()
