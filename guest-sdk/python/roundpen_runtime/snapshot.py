"""Prepares the memory that is saved, when a component is built, as every instance's start."""

import contextlib
import gc
import importlib.util
import io
import os
import pkgutil
import random
import re
import sys
import warnings
from types import CodeType

from roundpen_runtime import sizes

# Desktop programs, installers and jokes that act when they are imported.
_LEFT_OUT = {
    "__main__",
    "_ios_support",
    "_pyrepl",
    "antigravity",
    "ensurepip",
    "idlelib",
    "pydoc_data",
    "test",
    "this",
    "turtledemo",
    "venv",
}
_LARGER_THAN_A_GAP = 2 << 20
_FILLING: list[object] = []


def import_standard_library() -> None:
    """Import every module that works under WASI: at run time there are no files to import from."""
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(sys.stdlib_module_names):
            _import_tree(name)


def import_numpy() -> None:
    """If this interpreter is to have it. numpy itself leaves some of its modules for later."""
    if importlib.util.find_spec("roundpen_numpy"):
        importlib.import_module("roundpen_numpy")
        with warnings.catch_warnings(action="ignore"):
            _import_tree("numpy")


def _import_tree(name: str) -> None:
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    try:
        module = importlib.import_module(name)
    except Exception:  # Each module has its own way to say that WASI lacks what it needs.
        return
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        _import_tree(f"{name}.{child.name}")


def warm_up() -> None:
    """Have CPython specialize the bytecode that most harnesses run first, once for them all."""
    for _ in range(50):
        re.compile(r"^\[\s*(?P<word>[a-h]\d+|pass)(?:, ?(\w.*?)){0,2}\]$", re.MULTILINE)
        re.compile(r"Some text: ([^\n]+)", re.IGNORECASE)
        re.purge()
        random.seed(0)
        random.choice(range(9))


def seal() -> None:
    """Forget the build's surroundings, and keep the collector off what is already loaded."""
    sys.modules["roundpen_prelude"].finish()
    sizes.widen()
    os.environ.clear()
    sys.path.clear()
    sys.path_importer_cache.clear()
    for module in list(sys.modules.values()):
        if "__path__" in vars(module):
            module.__path__ = []
    # Collecting would write to every loaded object's page, and so copy it.
    gc.collect()
    _immortalize()
    _fill_holes()
    gc.freeze()
    leave_room(2 << 20)


def leave_room(size: int) -> None:
    """Have this many bytes free in the heap: the host cannot restore a memory that has grown."""
    with contextlib.suppress(MemoryError):
        # Unlike `bytes`, a buffer is not filled, so its pages stay untouched.
        io.BufferedReader(io.BytesIO(), size)


def _immortalize() -> None:
    """Using an object writes its count of references, and so its page, unless it is immortal."""
    immortalize, is_immortal = vars(sys).pop("roundpen_immortalize"), vars(sys)["_is_immortal"]
    pending = gc.get_objects()
    while pending:
        if not is_immortal(it := pending.pop()):
            immortalize(it)
            pending += [it.co_consts] if type(it) is CodeType else gc.get_referents(it)


def _fill_holes() -> None:
    """New objects would be strewn over the heap's gaps, and each page touched must be reset."""
    # No gap is this large, so it lies at the heap's end.
    end = id(bytes(_LARGER_THAN_A_GAP))
    while id(filler := object()) < end:
        _FILLING.append(filler)
