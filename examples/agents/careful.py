"""An agent harness that guards against going in circles. Hooks left out keep their first value."""

from typing import Any


def build_bootstrap_instruction() -> str:
    return "Look at the files first. If the task names an output, write a first version early."


def build_skills() -> list[dict[str, str]]:
    return [
        {
            "name": "services",
            "description": "Starting a server that must keep running",
            "body": "Start it with `nohup COMMAND >/tmp/service.log 2>&1 &`, then send a request.",
        }
    ]


def build_subagents() -> list[dict[str, str]]:
    return [
        {
            "name": "checker",
            "description": "Compares finished work with the task's wording",
            "system_prompt": "Change nothing. Test each requirement, and list those not met.",
        }
    ]


def build_runtime_control_policy() -> dict[str, object]:
    return {
        "enabled": True,
        "max_recent_tool_errors": 4,
        "max_total_tool_messages": 60,
        "instruction": "Stop exploring. Finish the task in the simplest way that meets it.",
    }


def before_model_call(state: Any) -> str | None:
    if state.max_turns - state.turn <= 3:
        return "You are almost out of turns. Write your result now."
    return None


def after_tool_result(state: Any, result: Any) -> dict[str, object] | None:
    if not (result.is_error and result.command):
        return None
    if [earlier.command for earlier in state.history[-5:]] == [result.command] * 5:
        return {"stop": "the same command five times in a row"}
    return {"refuse": [result.command]}
