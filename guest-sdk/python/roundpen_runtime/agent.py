"""Between an agent harness's plain Python values and the records of `wit/agent.wit`."""

from collections.abc import Iterator, Mapping
from typing import Any

from wit_world.exports import commands, hooks

from roundpen_runtime import faults

# In the order of each interface's `defined` flags.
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
COMMAND_NAMES = ("build_startup_commands", "build_tools", "build_tool_command", "build_tool_output")
_POLICY = ("enabled", "max_recent_tool_errors", "max_total_tool_messages", "instruction")
_MAX_COUNT = (1 << 32) - 1


class View(dict[str, Any]):
    """A dict whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no {name!r}, only {', '.join(self)}")
        return self[name]


def call(record: Any) -> View:
    """A tool's call, with or without its result."""
    return View(vars(record), arguments=dict(record.arguments))


def state(record: Any) -> View:
    return View(vars(record), history=[call(each) for each in record.history])


def skills(function: str, value: object) -> list[Any]:
    rows = _rows(function, value, ("name", "description", "body"))
    return [hooks.Skill(*row) for row in rows]


def subagents(function: str, value: object) -> list[Any]:
    rows = _rows(function, value, ("name", "description", "system_prompt"))
    return [hooks.Subagent(*row) for row in rows]


def policy(function: str, value: object) -> Any:
    fields = _fields(function, value, _POLICY, required=("enabled",))
    enabled = _flag(f"{function}, for 'enabled',", fields["enabled"])
    errors, messages = (_count(function, fields, name) for name in _POLICY[1:3])
    instruction = _optional_text(function, fields, "instruction") or ""
    return hooks.RuntimeControlPolicy(enabled, errors, messages, instruction)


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


def tools(function: str, value: object) -> list[Any]:
    made = []
    for place, texts, fields in _records(function, value, ("name", "description"), "parameters"):
        parameters = _parameters(f"{place} 'parameters'", fields.get("parameters", ()))
        made.append(commands.Tool(*texts, parameters))
    return made


def invocation(function: str, value: object) -> Any:
    if isinstance(value, Mapping) and list(value) == ["error"]:
        return commands.Invocation_Refuse(faults.text(f"{function}, for 'error',", value["error"]))
    if not isinstance(value, str):
        raise faults.bad_return(function, value, "a str, or a dict with the one key 'error'")
    return commands.Invocation_Run(faults.text(function, value))


def _parameters(where: str, value: object) -> list[Any]:
    return [
        commands.Parameter(*texts, _flag(f"{place} 'required',", fields.get("required", True)))
        for place, texts, fields in _records(where, value, ("name", "description"), "required")
    ]


def _rows(function: str, value: object, names: tuple[str, ...]) -> list[list[str]]:
    return [texts for _, texts, _ in _records(function, value, names)]


def _records(
    where: str, value: object, texts: tuple[str, ...], *optional: str
) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """For each item of a list: its place for messages, the fields named in `texts`, and all."""
    names = texts + optional
    if not isinstance(value, list | tuple):
        raise faults.bad_return(where, value, f"a list of dicts with {_listed(names)}")
    for index, item in enumerate(value):
        fields = _fields(f"{where}, as item {index},", item, names, required=texts)
        place = f"{where}, as item {index}'s"
        yield place, [faults.text(f"{place} {name!r},", fields[name]) for name in texts], fields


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


def _flag(place: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise faults.bad_return(place, value, "True or False")
    return value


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
