"""JSON for the result of any function."""

import json
from typing import Any

from roundpen_runtime import faults

_JSON_LIKE = "None, a bool, a number, a str, or lists and dicts of those"

# The C part, made once: `dumps` would take longer than most calls.
_json: Any = json
_encode = _json.encoder.c_make_encoder(
    None,
    json.JSONEncoder().default,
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
