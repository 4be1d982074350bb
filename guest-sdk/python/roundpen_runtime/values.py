"""JSON for the result of any function."""

import json
from typing import Any

from roundpen_runtime import faults

_JSON_LIKE = "None, a bool, a number, a str, or lists and dicts of those"


def _from_numpy(value: object) -> object:
    plain = faults.plain(value)
    # numpy has no plain form of a `longdouble`, and returns another.
    if type(plain) is type(value):
        raise TypeError
    return plain


# The C part, made once: `dumps` would take longer than most calls.
_json: Any = json
_encode = _json.encoder.c_make_encoder(
    None,
    _from_numpy,
    json.encoder.encode_basestring_ascii,
    None,
    ":",
    ",",
    False,
    False,
    True,
)


def write(function: str, value: object) -> str:
    try:
        return "".join(_encode(value, 0))
    except TypeError, ValueError, RecursionError:
        raise faults.bad_return(function, value, _JSON_LIKE) from None
