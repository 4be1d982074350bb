//! What a conversation's tools have given so far, and which instructions that calls for.

use std::collections::VecDeque;

use roundpen_hooks::{RuntimeControlPolicy, Surfaces};
use roundpen_runtime::bindings::hooks::ToolResult;
use roundpen_runtime::clip;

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
    pub just_failed: bool,
}

impl History {
    pub fn push(&mut self, result: &ToolResult) {
        self.calls += 1;
        self.errors += u32::from(result.is_error);
        self.errors_in_a_row = if result.is_error { self.errors_in_a_row + 1 } else { 0 };
        self.just_failed |= result.is_error;
        if self.results.len() == KEPT_RESULTS {
            self.results.pop_front();
        }
        let short = |text: &str| clip(text, KEPT_BYTES).into_owned();
        self.results.push_back(ToolResult {
            tool: short(&result.tool),
            arguments: result.arguments.iter().map(|(key, it)| (short(key), short(it))).collect(),
            command: short(&result.command),
            output: short(&result.output),
            is_error: result.is_error,
        });
    }

    /// The harness's conditional instructions that hold now.
    pub fn instructions(&self, surfaces: &Surfaces) -> Vec<String> {
        let policy = &surfaces.runtime_control_policy;
        let all = [
            (self.calls == 0, &surfaces.bootstrap_instruction),
            (self.just_failed, &surfaces.failure_recovery_instruction),
            (self.breaks(policy), &policy.instruction),
        ];
        all.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.clone()).collect()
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
