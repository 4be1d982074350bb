"""One loaded harness, for a loop of your own."""

from __future__ import annotations

import json
import marshal
from typing import TYPE_CHECKING, Any

from . import _native
from ._request import Request
from ._source import Code, native_code
from .errors import BadReturn
from .options import Limits

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


_SCALARS = frozenset({type(None), bool, int, float, str})
_all_scalars = _SCALARS.issuperset
# numpy makes built-in numbers of these, so an image need not be walked.
_NUMERIC_DTYPES = frozenset("?bBhHiIlLqQefd")
# Both this Python and the guest's know it.
_MARSHAL_VERSION = 4
_decode = json.JSONDecoder().raw_decode


def _plain(value: Any) -> Any:
    """The value in built-in types alone."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, list | tuple):
        return list(value if _all_scalars(map(type, value)) else map(_plain, value))
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    # numpy's arrays and numbers, and torch's tensors.
    if hasattr(value, "tolist"):
        is_numeric = getattr(getattr(value, "dtype", None), "char", None) in _NUMERIC_DTYPES
        return value.tolist() if is_numeric else _plain(value.tolist())
    if isinstance(value, str | int | float):
        return json.loads(json.dumps(value))
    raise TypeError(f"a harness takes JSON-like values, and no {type(value).__name__}")


class Harness(_native.Loaded):
    """Untrusted code in a sandbox of its own. Its globals last from call to call.

    A call raises a `Fault` if the code fails, and the next call then loads it afresh.
    """

    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call any function of Python source. Arguments and the result are JSON-like values."""
        positional = args if _all_scalars(map(type, args)) else _plain(args)
        arguments = marshal.dumps((positional, kwargs and _plain(kwargs)), _MARSHAL_VERSION)
        text = self._call(function, arguments)
        try:
            return _decode(text)[0]
        except (ValueError, RecursionError) as error:
            raise BadReturn(f"{function} returned what cannot be read: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load(harness: Code, *, seed: int = 0, **limits: Unpack[Limits]) -> Harness:
    """Compile a harness and run its top level, under limits that hold for each later call too."""
    loaded = Harness(Request(Limits, limits), native_code(harness))
    loaded.reset(seed)
    return loaded
