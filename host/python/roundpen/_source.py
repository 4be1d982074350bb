"""The ways to name a harness."""

import os
import warnings
from typing import NamedTuple, TypeAlias


class Source(NamedTuple):
    """Code in memory. `name` shows in tracebacks, and ends in `.py`, `.rs` or `.wasm`."""

    content: str | bytes
    name: str = "harness.py"


Code: TypeAlias = str | os.PathLike[str] | Source
"""A `str` is always source, so that no model's reply can pass for the name of a file."""
NativeCode: TypeAlias = tuple[str, bytes] | str
"""A name and content, or the path of a file or a run."""


def native_code(code: Code) -> NativeCode:
    if isinstance(code, os.PathLike):
        return os.fspath(code)
    if isinstance(code, str):
        if code.endswith((".py", ".rs", ".wasm")) and os.path.isfile(code):
            advice = "is taken as Python source; pass a pathlib.Path for the file"
            warnings.warn(f"{code!r} {advice}", stacklevel=3)
        code = Source(code)
    if not isinstance(code, Source):
        raise TypeError(f"a harness is a str, a Path or a Source, not {type(code).__name__}")
    content, name = code
    # Text that is no Unicode is the harness's fault, and is reported as one.
    return name, content.encode(errors="surrogatepass") if isinstance(content, str) else content


def path_or_source(harness: Code) -> Code:
    """For the places where a `str` is a path, as it is on the command line."""
    from pathlib import PurePath  # Slow to import, and every start of the command would pay.

    return PurePath(harness) if isinstance(harness, str) else harness
