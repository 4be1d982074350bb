//! The agent's tools. All act through the task's own shell, and need only POSIX programs there.

mod files;
mod harness_tools;
mod search;
mod workspace;

pub(crate) use harness_tools::Planned;
use roundpen_hooks::{AgentHarness, Subagent};
use roundpen_model::{Arguments, Tool, ToolCall};
use serde_json::Value;
pub use workspace::Shell;
pub(crate) use workspace::Workspace;

use crate::{BatchError, TrialEnd};

/// How much of a tool's output the model sees.
pub(crate) const MAX_OUTPUT_BYTES: usize = 16 << 10;
const GENERAL: (&str, &str) = ("general-purpose", "Works under the same instructions as you.");

/// Why a call gave no output.
pub(crate) enum ToolError {
    /// The model is told, and goes on.
    Reported(String),
    /// The trial is over, and counts.
    Ended(TrialEnd),
    /// The environment failed, which ends the trial.
    Lost(BatchError),
}

impl ToolError {
    /// The call's result. If the trial is over, `ended` is told why.
    pub fn into_text(self, ended: &mut Option<TrialEnd>) -> Result<String, BatchError> {
        match self {
            Self::Reported(why) => Ok(format!("Error: {why}")),
            Self::Ended(end) => Ok(format!("Error: the run ended: {}", ended.insert(end))),
            Self::Lost(error) => Err(error),
        }
    }
}

impl<T: Into<String>> From<T> for ToolError {
    fn from(why: T) -> Self {
        Self::Reported(why.into())
    }
}

/// What the model is offered. `task` is left out for subagents.
pub(crate) fn definitions(harness: &AgentHarness, is_subagent: bool) -> Vec<Tool> {
    let all = serde_json::from_str(include_str!("../../prompts/tools.json"));
    let mut tools: Vec<Tool> = all.expect("the built-in tools parse");
    let mut task = tools.pop().expect("`task` is the last");
    if !is_subagent {
        for (name, description) in available(&harness.surfaces().subagents) {
            task.description += &format!("\n- {name}: {description}");
        }
        tools.push(task);
    }
    tools.extend(harness.commands().tools.iter().map(harness_tools::definition));
    tools
}

/// A call's arguments as a harness gets them. A value that is no string stands for its JSON.
pub(crate) fn texts(call: &ToolCall) -> Vec<(String, String)> {
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let arguments = call.arguments.as_object().into_iter().flatten();
    arguments.map(|(key, value)| (key.clone(), as_text(value))).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_harness_can_take_the_name_of_no_built_in_tool() {
        let tools = definitions(&AgentHarness::default(), false);
        assert_eq!(
            Vec::from_iter(tools.iter().map(|it| &*it.name)),
            roundpen_hooks::BUILT_IN_TOOLS
        );
    }
}
