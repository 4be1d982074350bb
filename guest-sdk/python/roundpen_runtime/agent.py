"""Between an agent harness's plain Python values and the records of the `hooks` interface."""

from collections.abc import Mapping
from typing import Any

from wit_world.exports import hooks

from roundpen_runtime import faults

# In the order of the `defined` flags.
NAMES = (
    "build_system_prompt",
    "build_bootstrap_instruction",
    "build_execution_instruction",
    "build_verification_instruction",
    "build_failure_recovery_instruction",
    "build_memory_sources",
    "build_skills",
    "build_subagents",
    "build_runtime_control_policy",
    "before_model_call",
    "after_tool_result",
)
_POLICY = ("enabled", "max_recent_tool_errors", "max_total_tool_messages", "instruction")
_MAX_COUNT = (1 << 32) - 1


class View(dict[str, Any]):
    """A dict whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no {name!r}, only {', '.join(self)}")
        return self[name]


def result(record: Any) -> View:
    return View(vars(record), arguments=dict(record.arguments))


def state(record: Any) -> View:
    return View(vars(record), history=[result(each) for each in record.history])


def skills(function: str, value: object) -> list[Any]:
    rows = _rows(function, value, ("name", "description", "body"))
    return [hooks.Skill(*row) for row in rows]


def subagents(function: str, value: object) -> list[Any]:
    rows = _rows(function, value, ("name", "description", "system_prompt"))
    return [hooks.Subagent(*row) for row in rows]


def policy(function: str, value: object) -> Any:
    fields = _fields(function, value, _POLICY, required=("enabled",))
    if not isinstance(fields["enabled"], bool):
        raise faults.bad_return(f"{function}, for 'enabled',", fields["enabled"], "True or False")
    errors, messages = (_count(function, fields, name) for name in _POLICY[1:3])
    instruction = _optional_text(function, fields, "instruction") or ""
    return hooks.RuntimeControlPolicy(fields["enabled"], errors, messages, instruction)


def directive(function: str, value: object) -> Any:
    if value is None or isinstance(value, str):
        value = {"instruction": value}
    if isinstance(value, list | tuple | int | float):
        raise faults.bad_return(function, value, "None, a str or a dict")
    fields = _fields(function, value, ("instruction", "refuse", "stop"), required=())
    refuse = fields.get("refuse")
    if refuse is None or isinstance(refuse, str):
        refuse = [refuse] if refuse else []
    elif isinstance(refuse, set | frozenset):
        refuse = sorted(refuse, key=str)
    if isinstance(stop := fields.get("stop"), bool):
        fields["stop"] = "" if stop else None
    return hooks.Directive(
        _optional_text(function, fields, "instruction") or "",
        faults.texts(f"{function}, for 'refuse',", refuse),
        _optional_text(function, fields, "stop"),
    )


def _rows(function: str, value: object, names: tuple[str, ...]) -> list[list[str]]:
    if not isinstance(value, list | tuple):
        raise faults.bad_return(function, value, f"a list of dicts with {_listed(names)}")
    rows = []
    for index, item in enumerate(value):
        fields = _fields(f"{function}, as item {index},", item, names, required=names)
        place = f"{function}, as item {index}'s"
        rows.append([faults.text(f"{place} {name!r},", fields[name]) for name in names])
    return rows


def _fields(
    place: str, value: object, names: tuple[str, ...], required: tuple[str, ...]
) -> dict[str, Any]:
    """A record's fields, from a dict, from an object's attributes or from a tuple in order."""
    expected = f"a dict with {_listed(names)}"
    if isinstance(value, Mapping):
        fields = dict(value)
    elif attributes := {name: getattr(value, name) for name in names if hasattr(value, name)}:
        fields = attributes
    elif isinstance(value, list | tuple) and len(value) == len(names):
        fields = dict(zip(names, value, strict=True))
    else:
        raise faults.bad_return(place, value, expected)
    if unknown := [key for key in fields if key not in names]:
        raise faults.bad_return(place, value, f"{expected}; {unknown[0]!r} is none of them")
    if missing := [name for name in required if name not in fields]:
        raise faults.bad_return(place, value, f"{expected}; {missing[0]!r} is missing")
    return fields


def _count(function: str, fields: dict[str, Any], name: str) -> int | None:
    count: int | None = fields.get(name)
    if count is None or (type(count) is int and 0 <= count <= _MAX_COUNT):
        return count
    raise faults.bad_return(
        f"{function}, for {name!r},", count, f"None or an int from 0 to {_MAX_COUNT}"
    )


def _optional_text(function: str, fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    return None if value is None else faults.text(f"{function}, for {name!r},", value)


def _listed(names: tuple[str, ...]) -> str:
    return f"the keys {', '.join(map(repr, names))}"
