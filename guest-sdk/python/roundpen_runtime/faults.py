"""Failures of the author's code, in words that it can be repaired from."""

import _codecs
import io
import linecache
import reprlib
import sys
import traceback
from typing import Any

from componentize_py_types import Err
from wit_world.imports.faults import Fault, FaultKind

from roundpen_runtime import sizes

# Less than the smallest return size that the host allows, at four bytes a character.
_MAX_MESSAGE = 4000
_MAX_FRAMES = 12
_AVAILABLE = (
    "Only Python 3.14's standard library is available (re, math, random, itertools, functools, "
    "collections, heapq, dataclasses, json and so on), without the parts that need files, "
    "threads, a network or ctypes. The one other package is numpy, for a source that has "
    "`import numpy` in it."
)

_REPORTED: type[BaseException] = Err

_sources: dict[str, str] = {}
# A stopped instance cannot grow its memory, so `current_stack` frees this to work in.
_reserve = [bytes(512 << 10)]


def remember_source(name: str, text: str) -> None:
    _sources[name] = text


def from_compiling(error: BaseException) -> BaseException:
    # The parser also raises MemoryError, with a message, for source that is nested too deeply.
    is_short = isinstance(error, MemoryError) and not error.args
    kind = FaultKind.OUT_OF_MEMORY if is_short else FaultKind.COMPILE_ERROR
    return _fault(kind, "".join(traceback.format_exception_only(error)))


def from_exception(error: BaseException) -> BaseException:
    """What to raise to the host for an exception that escaped the author's code."""
    if isinstance(error, _REPORTED):
        return error
    kind = FaultKind.EXCEPTION
    if isinstance(error, MemoryError):
        kind = FaultKind.OUT_OF_MEMORY
        traceback.clear_frames(error.__traceback__)
    elif isinstance(error, RecursionError):
        kind = FaultKind.STACK_OVERFLOW
    elif isinstance(error, ModuleNotFoundError):
        error.add_note(_AVAILABLE)
    elif isinstance(error, OverflowError):
        sizes.explain(error)
    _cache_source_lines()
    report = traceback.TracebackException.from_exception(error, limit=-_MAX_FRAMES)
    frames = [frame for frame in report.stack if not _is_runtime(frame.filename)]
    report.stack = traceback.StackSummary.from_list(frames)
    return _fault(kind, "".join(report.format()))


def bad_return(function: str, value: object, expected: str) -> BaseException:
    found = f"{reprlib.repr(value)} ({type(value).__name__})"
    return _fault(FaultKind.BAD_RETURN, f"{function} returned {found}, but must return {expected}")


def absent(message: str) -> BaseException:
    return _fault(FaultKind.COMPILE_ERROR, message)


def text(function: str, value: object) -> str:
    """The value, if it can cross to the host as a string. Anything else would be a bare trap."""
    if not isinstance(value, str):
        raise bad_return(function, value, "a str")
    if not str.isascii(value):
        try:
            # Unlike `encode`, this keeps the UTF-8 in the string, where the bindings find it.
            _codecs.readbuffer_encode(value)
        except UnicodeEncodeError:
            raise bad_return(function, value, "a str without lone surrogates") from None
    return value


def plain(value: Any) -> Any:
    """numpy's numbers and arrays as Python's own, and anything else as it is."""
    numpy = sys.modules.get("numpy")
    return value.tolist() if numpy and isinstance(value, numpy.generic | numpy.ndarray) else value


def texts(function: str, values: object) -> list[str]:
    if type(values) is not list:
        values = plain(values)
    if not isinstance(values, list | tuple) or not all(isinstance(v, str) for v in values):
        raise bad_return(function, values, "a list of str")
    return [text(function, value) for value in values]


def current_stack() -> str:
    """Called by the host, as `sys.roundpen_stack`, on top of code that it has stopped.

    Any call to WASI would end it, and `traceback` looks for source files.
    """
    _reserve.clear()
    sys.setrecursionlimit(1 << 30)
    entries: list[str] = []
    frame = sys._getframe().f_back
    while frame is not None and len(entries) < _MAX_FRAMES:
        file, number = frame.f_code.co_filename, frame.f_lineno or 0
        if not _is_runtime(file):
            entry = f'  File "{file}", line {number}, in {frame.f_code.co_name}\n'
            line = _lines(_sources.get(file, ""))[number - 1 : number]
            entries.append(entry + "".join(f"    {text.strip()}\n" for text in line))
        frame = frame.f_back
    return "".join(["Traceback (most recent call last):\n", *entries[::-1]]) if entries else ""


def _cache_source_lines() -> None:
    for name, source in _sources.items():
        # No modification time, so that linecache never looks for the file.
        linecache.cache[name] = (len(source), None, _lines(source), name)


def _lines(source: str) -> list[str]:
    """As the compiler counts them. `splitlines` knows more kinds of line break."""
    return io.StringIO(source, newline=None).readlines()


def _is_runtime(file: str) -> bool:
    marks = "/roundpen_runtime/", "/roundpen_numpy/", "_interpreter.py"
    return file not in _sources and any(mark in file for mark in marks)


def _fault(kind: FaultKind, message: str) -> BaseException:
    if len(message) > _MAX_MESSAGE:
        half = _MAX_MESSAGE // 2
        message = f"{message[:half]}\n[...]\n{message[-half:]}"
    return _REPORTED(Fault(kind, message.encode(errors="backslashreplace").decode()))


vars(sys)["roundpen_stack"] = current_stack
