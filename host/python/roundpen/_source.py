"""The ways to name a harness."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Source(NamedTuple):
    """Code in memory. `name` shows in tracebacks, and ends in `.py`, `.rs` or `.wasm`."""

    content: str | bytes
    name: str = "harness.py"


Code: TypeAlias = str | os.PathLike[str] | Source
"""A `str` is always source, so that no model's reply can pass for the name of a file."""


def native_code(code: Code) -> tuple[str, bytes] | str:
    """A name and content, or a path."""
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


@contextlib.contextmanager
def as_file(code: Code) -> Iterator[str]:
    """The path of a file that holds the code."""
    native = native_code(code)
    if isinstance(native, str):
        yield native
        return
    import tempfile  # Slow to import, and every start of the command would pay.

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, os.path.basename(native[0]))
        with open(path, "wb") as file:
            file.write(native[1])
        yield path
