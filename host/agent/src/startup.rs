//! A harness's start-up commands, whose output opens the conversation.

use roundpen_model::ToolCall;
use roundpen_runtime::clip;
use serde_json::json;

use crate::tools::Workspace;
use crate::{AgentLimits, BatchError, Trajectory, prompts};

const MAX_BYTES: usize = 32 << 10;

/// Runs the commands in order, while there is time. Returns the first message: the task, and then
/// what they printed.
pub(crate) fn open(
    task: &str,
    commands: &[String],
    workspace: &mut Workspace<'_>,
    limits: &AgentLimits,
    trajectory: &mut Trajectory,
) -> Result<String, BatchError> {
    if commands.is_empty() {
        return Ok(task.into());
    }
    let as_call = |(number, command)| ToolCall {
        id: format!("startup_{number}"),
        name: "execute".into(),
        arguments: json!({ "command": command }),
    };
    let calls = Vec::from_iter((1..).zip(commands).map(as_call));
    trajectory.dispatch("The harness runs its start-up commands.", &calls);
    // The first message is never shortened, so this takes at most a third of the context.
    let (mut room, mut shown) = (MAX_BYTES.min(limits.context_tokens as usize), Vec::new());
    for (call, command) in calls.iter().zip(commands) {
        let (output, is_error) = match workspace.execute(command, None) {
            Ok(output) => (output, false),
            Err(error) => (error.into_text(&mut None)?, true),
        };
        let share = room / (commands.len() - shown.len());
        let command = clip(command.trim(), share / 4);
        let output = clip(&output, share.saturating_sub(command.len()));
        room = room.saturating_sub(command.len() + output.len());
        trajectory.result(&call.id, &output, is_error, None);
        shown.push(format!("$ {command}\n{output}"));
        if workspace.is_out_of_time() {
            break;
        }
    }
    let shown = prompts::render("startup.md", json!({ "commands": shown }));
    Ok(format!("{}\n\n{shown}", task.trim_end()))
}
