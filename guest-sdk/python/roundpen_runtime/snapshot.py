"""Runs once, while a component is built. Its memory is then saved as every instance's start."""

import gc
import importlib
import os
import pkgutil
import sys
import warnings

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


def import_standard_library() -> None:
    """Import every module that works under WASI: at run time there are no files to import from."""
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(sys.stdlib_module_names):
            _import_tree(name)


def _import_tree(name: str) -> None:
    if name.rpartition(".")[2] in _LEFT_OUT:
        return
    try:
        module = importlib.import_module(name)
    except Exception:  # Each module has its own way to say that WASI lacks what it needs.
        return
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        _import_tree(f"{name}.{child.name}")


def seal() -> None:
    """Forget the build's surroundings, and keep the collector off what is already loaded."""
    os.environ.clear()
    sys.path.clear()
    sys.path_importer_cache.clear()
    for module in list(sys.modules.values()):
        if "__path__" in vars(module):
            module.__path__ = []
    # Collecting would write to every loaded object's page, and so copy it.
    gc.collect()
    gc.freeze()
