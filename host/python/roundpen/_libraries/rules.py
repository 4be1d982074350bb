"""The rules that a model reads, put together from a library's own documentation."""

import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from importlib import resources
from string import Template

NO_DOCUMENTATION = "It has none."
_UNHELPFUL_SECTION = re.compile(
    r"^(#+) +(?:version history|references|credits|vectorized environment)\b.*?(?=^#+ |\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_FIGURE = re.compile(r"```\{figure\}.*?```", re.DOTALL)


def fill(template: str, **parts: str) -> str:
    text = resources.files(__package__ or "").joinpath(template).read_text(encoding="utf-8")
    return re.sub(r"\n{3,}", "\n\n", Template(text).substitute(parts)).strip()


def documentation_of(value: object, bases: Iterable[type], with_module: bool) -> str:
    """The docstring of its class, and of its module, but not those of the library's `bases`."""
    generic = {parent for base in bases for parent in base.__mro__}
    for cls in type(value).__mro__:
        module = sys.modules.get(cls.__module__) if with_module else None
        texts = [module and module.__doc__, cls.__doc__]
        if cls not in generic and any(texts):
            text = "\n\n".join(inspect.cleandoc(it) for it in texts if it)
            text = _UNHELPFUL_SECTION.sub("", _FIGURE.sub("", text))
            # Tables are padded to line up, which a model pays for.
            return re.sub(r"(?<=\S) {3,}\|", " |", re.sub(r"(?<=\|)-{4,}(?=\|)", "---", text))
    return NO_DOCUMENTATION


def settings(values: Mapping[str, object]) -> str:
    pairs = ", ".join(f"{key}={value}" for key, value in values.items() if _is_plain(value))
    return f"Settings: {pairs}." if pairs else ""


def _is_plain(value: object) -> bool:
    """Another object's text may hold its address, and a prompt must be the same in each run."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        return _is_plain(list(value.items()))
    return isinstance(value, str | int | float)
