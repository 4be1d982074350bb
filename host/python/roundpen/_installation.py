"""Tells the native module where it is installed."""

import os
import sys

from . import _native

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_WORKER = "import sys; sys.path.insert(0, sys.argv[1]); import _native; _native.work(sys.argv[2:])"
# A worker starts with no environment, and some Pythons cannot without these.
_NEEDED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
# The interpreters that came with the wheel.
_SHIPPED = os.path.join(_PACKAGE, "shipped")

_made: dict[int, _native.Installation] = {}


def installation() -> _native.Installation:
    """This process's own. A parent's is never freed, since its locks may be held for good."""
    key = os.getpid()
    return _made.get(key) or _made.setdefault(key, _locate())


def _locate() -> _native.Installation:
    command = [sys.executable, "-I", "-S", "-c", _WORKER, _PACKAGE]
    if variables := [f"{name}={os.environ[name]}" for name in _NEEDED if name in os.environ]:
        command = ["/usr/bin/env", *variables, *command]
    return _native.Installation(command[0], command[1:], _SHIPPED)
