//! An agent's tool results so far, and the instructions and refusals that follow from them.

use std::collections::{HashSet, VecDeque};

use roundpen_hooks::{RuntimeControlPolicy, Surfaces};
use roundpen_model::ToolCall;
use roundpen_runtime::bindings::hooks::ToolResult;
use roundpen_runtime::clip;

use crate::tools::texts;

const KEPT_RESULTS: usize = 50;
const KEPT_BYTES: usize = 2 << 10;
const RECENT_RESULTS: usize = 10;

#[derive(Default)]
pub(crate) struct History {
    pub results: VecDeque<ToolResult>,
    pub calls: u32,
    pub errors: u32,
    errors_in_a_row: u32,
    /// Whether a call of the latest reply failed.
    just_failed: bool,
    /// What middleware wants shown in the next call.
    instructions: Vec<String>,
    /// The commands that middleware refused before the latest reply, and since.
    refused: [HashSet<String>; 2],
}

impl History {
    /// Adds a result, and returns it whole. The history keeps a shortened copy.
    /// `built` is the command that a harness's own tool made of the call.
    pub fn push(
        &mut self,
        call: &ToolCall,
        built: Option<&str>,
        output: String,
        is_error: bool,
    ) -> ToolResult {
        let given = call.arguments["command"].as_str().filter(|_| call.name == "execute");
        let (arguments, command) = (texts(call), built.or(given).unwrap_or_default().into());
        let result = ToolResult { tool: call.name.clone(), arguments, command, output, is_error };
        self.calls += 1;
        self.errors += u32::from(is_error);
        self.errors_in_a_row = if is_error { self.errors_in_a_row + 1 } else { 0 };
        self.just_failed |= is_error;
        if self.results.len() == KEPT_RESULTS {
            self.results.pop_front();
        }
        let short = |text: &str| clip(text, KEPT_BYTES).into_owned();
        self.results.push_back(ToolResult {
            tool: short(&result.tool),
            arguments: result.arguments.iter().map(|(key, it)| (short(key), short(it))).collect(),
            command: short(&result.command),
            output: short(&result.output),
            is_error,
        });
        result
    }

    /// Takes what middleware returned.
    pub fn obey(&mut self, instruction: String, refuse: Vec<String>) {
        if !self.instructions.contains(&instruction) {
            self.instructions.push(instruction);
        }
        self.refused[1].extend(refuse.iter().map(|command| command.trim().to_owned()));
    }

    pub fn refuses(&self, command: &str) -> bool {
        self.refused.iter().any(|commands| commands.contains(command.trim()))
    }

    pub fn next_turn(&mut self) {
        self.just_failed = false;
        self.refused[0] = std::mem::take(&mut self.refused[1]);
    }

    /// The conditional instructions of `surfaces` that hold now, and then those of middleware.
    pub fn take_instructions(&mut self, surfaces: Option<&Surfaces>) -> String {
        let conditional = surfaces.into_iter().flat_map(|it| {
            [
                (self.calls == 0, &it.bootstrap_instruction),
                (self.just_failed, &it.failure_recovery_instruction),
                (self.breaks(&it.runtime_control_policy), &it.runtime_control_policy.instruction),
            ]
        });
        let mut texts = Vec::from_iter(conditional.filter(|it| it.0).map(|it| it.1.clone()));
        texts.append(&mut self.instructions);
        texts.retain(|text| !text.trim().is_empty());
        texts.join("\n\n")
    }

    fn breaks(&self, policy: &RuntimeControlPolicy) -> bool {
        let recent = self.results.iter().rev().take(RECENT_RESULTS).filter(|it| it.is_error);
        let errors = self.errors_in_a_row.max(recent.count() as u32);
        let reached = |count: u32, limit: Option<u32>| limit.is_some_and(|it| count >= it.max(1));
        policy.enabled
            && (reached(errors, policy.max_recent_tool_errors)
                || reached(self.calls, policy.max_total_tool_messages))
    }
}
