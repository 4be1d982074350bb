//! The agent's tools. All act through the task's own shell, and need only POSIX programs there.

mod files;
mod search;
mod workspace;

use roundpen_hooks::Subagent;
use roundpen_model::{Arguments, Tool};
pub use workspace::Shell;
pub(crate) use workspace::Workspace;

use crate::BatchError;

/// How much of a tool's output the model sees.
pub(crate) const MAX_OUTPUT_BYTES: usize = 16 << 10;
const GENERAL: (&str, &str) = ("general-purpose", "Works under the same instructions as you.");

/// Why a call gave no output.
pub(crate) enum ToolError {
    /// The model is told, and goes on.
    Reported(String),
    /// The environment failed, which ends the trial.
    Lost(BatchError),
}

impl<T: Into<String>> From<T> for ToolError {
    fn from(why: T) -> Self {
        Self::Reported(why.into())
    }
}

/// What the model is offered. `task` is left out for those who may start no subagents.
pub(crate) fn definitions(subagents: Option<&[Subagent]>) -> Vec<Tool> {
    let all = serde_json::from_str(include_str!("../../prompts/tools.json"));
    let mut tools: Vec<Tool> = all.expect("the built-in tools parse");
    let mut task = tools.pop().expect("`task` is the last");
    if let Some(subagents) = subagents {
        for (name, description) in available(subagents) {
            task.description += &format!("\n- {name}: {description}");
        }
        tools.push(task);
    }
    tools
}

/// The name of the subagent that a `task` call asks for.
pub(crate) fn subagent<'a>(
    arguments: &Arguments<'a>,
    subagents: &[Subagent],
) -> Result<&'a str, ToolError> {
    let wanted = arguments.optional_text("subagent_type")?.unwrap_or(GENERAL.0);
    let names: Vec<_> = available(subagents).map(|(name, _)| name).collect();
    if !names.contains(&wanted) {
        return Err(format!("there is no subagent {wanted:?}, only {}", names.join(", ")).into());
    }
    Ok(wanted)
}

fn available(subagents: &[Subagent]) -> impl Iterator<Item = (&str, &str)> {
    let general = subagents.iter().all(|it| it.name != GENERAL.0).then_some(GENERAL);
    subagents.iter().map(|it| (&*it.name, &*it.description)).chain(general)
}
