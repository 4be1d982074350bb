//! A terminal agent's harness: the hooks that it may define, and calling them in the sandbox.

mod harness;
mod hook;
mod surfaces;

pub use harness::{AgentHarness, HookInstance};
pub use hook::Hook;
pub use roundpen_runtime::bindings::hooks::{RuntimeControlPolicy, Skill, Subagent};
pub use surfaces::{Surfaces, check_text};
