//! A harness's own tools. Its code makes a command of a call, and shapes what that prints.

use roundpen_hooks::{self as hooks, CommandOutput, HookInstance, Invocation};
use roundpen_model::{Tool, ToolCall};
use roundpen_runtime::{Error, clip};
use serde_json::{Map, json};

use super::workspace::outcome;
use super::{MAX_OUTPUT_BYTES, ToolError, Workspace, texts};
use crate::TrialEnd;

/// The harness gets more than the model would, so that it can pick from a long log.
const MAX_UNSHAPED_BYTES: usize = 256 << 10;

pub(super) fn definition(hooks::Tool { name, description, parameters }: &hooks::Tool) -> Tool {
    let schema = |it: &hooks::Parameter| json!({ "type": "string", "description": it.description });
    let properties = Map::from_iter(parameters.iter().map(|it| (it.name.clone(), schema(it))));
    let required = Vec::from_iter(parameters.iter().filter(|it| it.required).map(|it| &it.name));
    let parameters = json!({ "type": "object", "properties": properties, "required": required });
    Tool { name: name.clone(), description: description.clone(), parameters }
}

/// A call whose command is known, and has not run yet.
pub(crate) struct Planned {
    call: hooks::ToolCall,
    pub command: String,
}

impl Planned {
    pub fn new(
        instance: &mut HookInstance<'_>,
        tool: &hooks::Tool,
        given: &ToolCall,
    ) -> Result<Self, ToolError> {
        let mut arguments = texts(given);
        arguments.retain(|(name, _)| !given.arguments[name].is_null());
        let is_missing =
            |it: &&hooks::Parameter| it.required && given.arguments[&it.name].is_null();
        if let Some(missing) = tool.parameters.iter().find(is_missing) {
            return Err(format!("the argument {} is missing", missing.name).into());
        }
        let call = hooks::ToolCall { tool: tool.name.clone(), arguments };
        match instance.tool_command(&call).map_err(failed)? {
            Invocation::Run(command) => Ok(Self { call, command }),
            Invocation::Refuse(why) => Err(clip(&why, MAX_OUTPUT_BYTES).into()),
        }
    }

    pub fn run(
        self,
        instance: &mut HookInstance<'_>,
        workspace: &mut Workspace<'_>,
    ) -> Result<String, ToolError> {
        let printed = workspace.command(&self.command, None, MAX_UNSHAPED_BYTES)?;
        let output = CommandOutput { text: printed.text, status: printed.status };
        let shaped = instance.tool_output(&self.call, output).map_err(failed)?;
        outcome(printed.status, &shaped)
    }
}

fn failed(error: Error) -> ToolError {
    match error {
        Error::Guest(fault) => ToolError::Ended(TrialEnd::HarnessFault { fault }),
        Error::Host(error) => ToolError::Lost(error.into()),
    }
}
