"""Empty modules in place of those that TextArena imports and its games never use."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import NoReturn

_UNUSED = (
    "nltk",
    "nltk.corpus",
    "rich",
    "rich.layout",
    "rich.markup",
    "textarena.agents",
    "textarena.api",
)


class _Stub(ModuleType):
    """Any name can be imported from it, but fails when called."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)

        def unavailable(*_args: object, **_kwargs: object) -> NoReturn:
            raise ModuleNotFoundError(f"{self.__name__}.{name} is not available in the sandbox")

        return unavailable


@contextmanager
def stubbed_dependencies(stand_ins: Mapping[str, ModuleType]) -> Iterator[None]:
    """Lend TextArena the stubs and `stand_ins`. Code imported later does not find them."""
    lent = {name: _Stub(name) for name in _UNUSED} | dict(stand_ins)
    lent = {name: module for name, module in lent.items() if name not in sys.modules}
    sys.modules.update(lent)
    try:
        yield
    finally:
        for name in lent:
            del sys.modules[name]
