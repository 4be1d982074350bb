//! The source of agent-0.1.0.wasm, which that release built. Never build that file again.

pub fn build_system_prompt() -> String {
    "Be brief.".into()
}

pub fn after_tool_result(_: &State, result: &ToolResult) -> Directive {
    Directive::instruct(format!("AFTER {}", result.tool))
}
