"""What all our Ray tasks have in common."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from .. import _native
from .._source import Code, Source, native_code
from ..errors import HostError

RETRIES = 3
"""How often a task is started again after its worker or its node has died."""
_SECONDS_TO_FAIL = 1


def portable(code: Code, game: str) -> Source:
    """The code itself, since other machines do not have the caller's files."""
    native = native_code(code)
    if not isinstance(native, str):
        return Source(native[1], native[0])
    file = _native.harness_file(native, game)
    try:
        return Source(file.read_bytes(), file.name)
    except OSError as error:
        raise HostError(f"cannot read {file}: {error.strerror}") from error


def part_of(options: Mapping[str, Any], start: int, end: int, whole: int) -> dict[str, Any]:
    """The options of the task that does this much of the whole. The parts' budgets add up."""
    part = {**options, "threads": options.get("threads") or 1}
    for name in ("max_calls", "max_tokens"):
        if (budget := options.get(name)) is not None:
            part[name] = int(budget) * end // whole - int(budget) * start // whole
    if (cost := options.get("max_cost")) is not None:
        part["max_cost"] = float(cost) * (end - start) / whole
    return part


def launch(function: Callable[..., Any], retries: int, options: dict[str, Any], *args: Any) -> Any:
    """Start `function(options, *args)` where there is a core for each of its threads."""
    task = ray.remote(num_cpus=options["threads"], max_retries=retries)(function)
    return task.remote(options, *args)


@contextlib.contextmanager
def supervising(tasks: Collection[Any]) -> Iterator[None]:
    """Raises what a task raised as itself, and leaves none of the tasks running."""
    try:
        yield
    except BaseException as error:
        ends = {it if isinstance(it, ray.ObjectRef) else it.completed(): it for it in tasks}
        # Ray 2.61 can abort the caller if a task is cancelled just as it ends, and tasks often
        # fail together. So they get a moment, and those that have yet to start are cancelled first.
        patience = _SECONDS_TO_FAIL if isinstance(error, RayTaskError) else 0
        finished, unfinished = ray.wait(list(ends), num_returns=len(ends) or 1, timeout=patience)
        for end in reversed(unfinished):
            ray.cancel(ends[end])
        for end in finished:
            # Ray would log each unread error, and they are all the same.
            for result in [end] if ends[end] is end else ends[end]:
                with contextlib.suppress(RayError):
                    ray.get(result, timeout=0)
        if isinstance(error, RayTaskError):
            raise error.cause from error
        raise
