"""A minimal harness for a terminal agent."""


def build_system_prompt() -> str:
    return "You are an agent that completes a task in a Linux terminal by calling tools."


def build_bootstrap_instruction() -> str:
    return "Begin by looking at the files that the task concerns."


def build_execution_instruction() -> str:
    return "Make the changes yourself, and keep them to what the task asks for."


def build_verification_instruction() -> str:
    return "Check your result before you finish."


def build_failure_recovery_instruction() -> str:
    return "A tool call failed. Read the error, then adjust."


def build_memory_sources() -> list[str]:
    return ["/AGENTS.md"]


def build_skills() -> list[dict[str, str]]:
    return []


def build_subagents() -> list[dict[str, str]]:
    return []


def build_runtime_control_policy() -> dict[str, object]:
    return {
        "enabled": False,
        "max_recent_tool_errors": None,
        "max_total_tool_messages": None,
        "instruction": "",
    }
