"""`roundpen report` and `roundpen show` as functions."""

import os

from . import _native
from .options import Path, Size
from .results import Record, read


def report(run: Path, out: Path | None = None, *, max_size: Size = None) -> Record:
    """Write a run as one HTML file, by default its `report.html`. The run may still be going on.

    Returns the `file`, its `bytes` and `pages`, and how many pages were `left_out` for size.
    """
    file = os.path.join(run, "report.html") if out is None else os.fspath(out)
    room = None if max_size is None else str(max_size)
    size, pages, left_out = _native.report(os.fspath(run), file, room)
    return Record(file=file, bytes=size, pages=pages, left_out=left_out)


def show(run: Path, part: str = "") -> Record:
    """The data of a run's overview, or of a part such as `"node 1"` or `"match 3"`."""
    return read(Record, _native.show(os.fspath(run), part))
