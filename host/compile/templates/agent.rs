// A minimal harness for a terminal agent.

pub fn build_system_prompt() -> String {
    "You are an agent that completes a task in a Linux terminal by calling tools.".into()
}

pub fn build_bootstrap_instruction() -> String {
    "Begin by looking at the files that the task concerns.".into()
}

pub fn build_execution_instruction() -> String {
    "Make the changes yourself, and keep them to what the task asks for.".into()
}

pub fn build_verification_instruction() -> String {
    "Check your result before you finish.".into()
}

pub fn build_failure_recovery_instruction() -> String {
    "A tool call failed. Read the error, then adjust.".into()
}

pub fn build_memory_sources() -> Vec<String> {
    vec!["/AGENTS.md".into()]
}

pub fn build_skills() -> Vec<Skill> {
    vec![]
}

pub fn build_subagents() -> Vec<Subagent> {
    vec![]
}

pub fn build_runtime_control_policy() -> RuntimeControlPolicy {
    RuntimeControlPolicy {
        enabled: false,
        max_recent_tool_errors: None,
        max_total_tool_messages: None,
        instruction: String::new(),
    }
}
