static mut CALLS: u32 = 0;

pub fn build_system_prompt() -> String { "SYSTEM".into() }
fn build_bootstrap_instruction() -> &'static str { "BOOTSTRAP" }
pub fn build_execution_instruction() -> String { "EXECUTION".into() }
pub fn build_verification_instruction() -> String { "VERIFICATION".into() }
pub fn build_failure_recovery_instruction() -> String { "RECOVERY".into() }
pub fn build_memory_sources() -> Vec<&'static str> { vec!["/missing.md", "notes.md", "/app"] }
pub fn build_skills() -> Vec<Skill> {
    vec![Skill { name: "tidy".into(), description: "SKILL-DESCRIPTION".into(), body: "SKILL-BODY".into() }]
}
pub fn build_subagents() -> Vec<Subagent> {
    vec![Subagent { name: "scout".into(), description: "SCOUT-DESCRIPTION".into(), system_prompt: "SCOUT-PROMPT".into() }]
}
pub fn build_runtime_control_policy() -> RuntimeControlPolicy {
    RuntimeControlPolicy { enabled: true, max_recent_tool_errors: Some(2), max_total_tool_messages: Some(6), instruction: "REDIRECT".into() }
}

pub fn before_model_call(state: &State) -> Directive {
    let calls = unsafe { CALLS += 1; CALLS };
    let who = state.subagent.as_deref().unwrap_or("main");
    let State { task, turn, max_turns, tool_calls, tool_errors, .. } = state;
    Directive::instruct(format!("BEFORE {calls} {who} {} {turn}/{max_turns} {tool_calls} {tool_errors}", task.trim()))
}

pub fn after_tool_result(state: &State, result: &ToolResult) -> Option<Directive> {
    let path = result.argument("file_path").unwrap_or("-");
    Some(Directive::instruct(format!("AFTER {} {path} {}", result.tool, state.history.len())))
}
