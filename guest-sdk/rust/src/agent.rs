//! The types of an agent harness's hooks. A harness in one file has them in scope already.

pub use crate::agent_export::commands::{CommandOutput, Parameter, Tool, ToolCall};
pub use crate::agent_export::hooks::{
    Directive, RuntimeControlPolicy, Skill, State, Subagent, ToolResult,
};

impl Directive {
    /// Shows the model an instruction in its next call.
    pub fn instruct(instruction: impl Into<String>) -> Self {
        Self { instruction: instruction.into(), ..Self::default() }
    }

    /// Ends the run.
    pub fn stop(reason: impl Into<String>) -> Self {
        Self { stop: Some(reason.into()), ..Self::default() }
    }
}

#[expect(clippy::derivable_impls, reason = "the type is generated")]
impl Default for Directive {
    fn default() -> Self {
        Self { instruction: String::new(), refuse: Vec::new(), stop: None }
    }
}

#[expect(clippy::derivable_impls, reason = "the type is generated")]
impl Default for RuntimeControlPolicy {
    fn default() -> Self {
        Self {
            enabled: false,
            max_recent_tool_errors: None,
            max_total_tool_messages: None,
            instruction: String::new(),
        }
    }
}

impl ToolResult {
    /// The call's argument with this name.
    pub fn argument(&self, name: &str) -> Option<&str> {
        find(&self.arguments, name)
    }
}

impl ToolCall {
    /// The argument with this name.
    pub fn argument(&self, name: &str) -> Option<&str> {
        find(&self.arguments, name)
    }
}

/// The text as one word of a shell command, whatever it holds.
pub fn shell_quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn find<'a>(arguments: &'a [(String, String)], name: &str) -> Option<&'a str> {
    arguments.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}
