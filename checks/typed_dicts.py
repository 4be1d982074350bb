"""Checks JSON against the `TypedDict`s of an SDK, and allows no field that they lack."""

from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, Required, Union, get_args, get_origin, get_type_hints


def fits(value: Any, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Annotated, Required):
        return fits(value, arguments[0])
    if origin in (Union, UnionType):
        return any(fits(value, it) for it in arguments)
    if origin is Literal:
        return value in arguments
    if hasattr(kind, "__required_keys__"):
        return isinstance(value, dict) and not misfits(value, kind)
    if isinstance(origin, type) and origin in (dict, Mapping):
        return isinstance(value, dict) and all(fits(it, arguments[1]) for it in value.values())
    if origin in (list, Iterable) or "Sequence" in str(origin):
        return isinstance(value, list) and all(fits(it, arguments[0]) for it in value)
    return isinstance(value, int | float if kind is float else origin or kind)


def misfits(value: dict[str, Any], kind: Any) -> list[str]:
    """The fields that are missing, unknown or wrong."""
    fields = get_type_hints(kind, include_extras=True)
    missing = [it for it in fields if get_origin(fields[it]) is Required and it not in value]
    return missing + [it for it in value if it not in fields or not fits(value[it], fields[it])]
