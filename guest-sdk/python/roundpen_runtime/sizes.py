"""Sizes that fit in 64 bits, though CPython's own have 32 here.

host/compile's relink/sizes.wat calls these functions where its C code has overflowed.
"""

import sys
from collections.abc import Callable
from typing import Any

_MAXSIZE = (1 << 63) - 1
_OVERFLOWS = ("to convert to C", "into an index-sized integer", "is too long", "is too large")
_CAUSE = (
    "This Python is WebAssembly's, where sizes and C's `long` have 32 bits: "
    "this number must stay below 2**31."
)


def _length(sized: Any) -> int:
    if type(sized) is range:
        length = max(0, -((sized.start - sized.stop) // sized.step))
    else:
        length = range(sized.__len__()).stop
    if length > _MAXSIZE:
        raise OverflowError("the length is more than sys.maxsize")
    return length


def _bisect(is_before: Callable[[Any, Any], object]) -> Callable[..., int]:
    def search(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
        if lo < 0:
            raise ValueError("lo must be non-negative")
        hi = len(a) if hi is None else hi
        while lo < hi:
            middle = (lo + hi) // 2
            if is_before(a[middle] if key is None else key(a[middle]), x):
                lo = middle + 1
            else:
                hi = middle
        return lo

    return search


def widen() -> None:
    """Call it after all imports: libraries read `sys.maxsize` to learn the width of C's types."""
    sys.maxsize = _MAXSIZE
    left, right = _bisect(lambda item, x: item < x), _bisect(lambda item, x: not x < item)
    vars(sys)["roundpen_sizes"] = OverflowError, _length, left, right


def explain(error: OverflowError) -> None:
    """Names the cause, if the error may be one that a 64-bit machine would not raise."""
    if any(words in str(error) for words in _OVERFLOWS):
        error.add_note(_CAUSE)
