//! A terminal agent's harness: the hooks that it may define, and calling them in the sandbox.

mod commands;
mod harness;
mod hook;
mod limits;
mod surfaces;

pub use commands::{BUILT_IN_TOOLS, Commands};
pub use harness::{AgentHarness, HookInstance};
pub use hook::Hook;
pub use limits::check_text;
pub use roundpen_runtime::bindings::commands::{
    CommandOutput, Invocation, Parameter, Tool, ToolCall,
};
pub use roundpen_runtime::bindings::hooks::{RuntimeControlPolicy, Skill, Subagent};
pub use surfaces::Surfaces;
