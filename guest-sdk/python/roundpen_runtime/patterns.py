"""Fills the cache of `re` before an episode, since what an episode adds to it is lost."""

import contextlib
import itertools
import re
import warnings

_MOST_PATTERNS = 64
# A call such as `re.search(r"\d", board, re.I)`, as far as its line goes.
_CALL = re.compile(
    r"re\.(?:compile|search|match|fullmatch|findall|finditer|split|subn?)\(\s*"
    r"""(?P<raw>r?)(?P<quote>["'])(?P<pattern>(?:\\.|[^\\\n]){1,500}?)(?P=quote)"""
    r"(?=\s*[,)](?P<rest>.{0,200}))"
)
_FLAG = re.compile(r"\bre\.([A-Z]+)\b")


def compile_ahead(source: str) -> None:
    """Compile the patterns that the source spells out. A wrong guess costs only time."""
    for call in itertools.islice(_CALL.finditer(source), _MOST_PATTERNS):
        if not call["raw"] and "\\" in call["pattern"]:
            continue
        # A pattern that fails or warns is left to do so where the source uses it.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="error"):
            flags = 0
            for name in _FLAG.findall(call["rest"]):
                flags |= re.RegexFlag[name].value
            if not flags & re.DEBUG.value:
                re.compile(call["pattern"], flags)
