calls = 0

def build_system_prompt(): return "SYSTEM"
def build_bootstrap_instruction(): return "BOOTSTRAP"
def build_execution_instruction(): return "EXECUTION"
def build_verification_instruction(): return "VERIFICATION"
def build_failure_recovery_instruction(): return "RECOVERY"
def build_memory_sources(): return ["/missing.md", "notes.md", "/app"]
def build_skills(): return [("tidy", "SKILL-DESCRIPTION", "SKILL-BODY")]
def build_subagents():
    return [{"name": "scout", "description": "SCOUT-DESCRIPTION", "system_prompt": "SCOUT-PROMPT"}]
def build_runtime_control_policy():
    return {"enabled": True, "max_recent_tool_errors": 2, "max_total_tool_messages": 6, "instruction": "REDIRECT"}

def before_model_call(state):
    global calls
    calls += 1
    who = state.subagent or "main"
    return f"BEFORE {calls} {who} {state.task.strip()} {state.turn}/{state['max_turns']} {state.tool_calls} {state.tool_errors}"

def after_tool_result(state, result):
    return {"instruction": f"AFTER {result.tool} {result.arguments.get('file_path', '-')} {len(state.history)}"}
