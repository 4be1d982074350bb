//! What the nine `build_*` hooks return, and how much they may.

use roundpen_runtime::Fault;
use roundpen_runtime::bindings::hooks::{RuntimeControlPolicy, Skill, Subagent};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Hook;
use crate::limits::{
    MAX_LINE_BYTES, MAX_TEXT_BYTES, bad, check_count, check_names, check_size, check_text,
};

const MAX_BODY_BYTES: usize = 64 << 10;

/// The values of a harness's `build_*` hooks. The default is the first harness's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`Hook::SURFACES` describes each")]
pub struct Surfaces {
    pub system_prompt: String,
    pub bootstrap_instruction: String,
    pub execution_instruction: String,
    pub verification_instruction: String,
    pub failure_recovery_instruction: String,
    pub memory_sources: Vec<String>,
    pub skills: Vec<Skill>,
    pub subagents: Vec<Subagent>,
    pub runtime_control_policy: RuntimeControlPolicy,
}

/// The first harness is trusted, so its values need no sandbox.
mod first {
    use super::{RuntimeControlPolicy, Skill, Subagent};

    include!("../../compile/templates/agent.rs");
}

impl Default for Surfaces {
    fn default() -> Self {
        Self {
            system_prompt: first::build_system_prompt(),
            bootstrap_instruction: first::build_bootstrap_instruction(),
            execution_instruction: first::build_execution_instruction(),
            verification_instruction: first::build_verification_instruction(),
            failure_recovery_instruction: first::build_failure_recovery_instruction(),
            memory_sources: first::build_memory_sources(),
            skills: first::build_skills(),
            subagents: first::build_subagents(),
            runtime_control_policy: first::build_runtime_control_policy(),
        }
    }
}

impl Surfaces {
    /// Each hook's name, with its value.
    pub fn values(&self) -> Vec<(&'static str, Value)> {
        let mut all = serde_json::json!(self);
        let value = |hook: Hook| (hook.name, all[hook.name.trim_start_matches("build_")].take());
        Hook::SURFACES.map(value).into()
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        for (hook, value) in self.values() {
            check_text(hook, "a text", value.as_str().unwrap_or_default())?;
            check_count(hook, value.as_array().map_or(0, Vec::len))?;
        }
        for path in &self.memory_sources {
            check_size("build_memory_sources", "a path", path, MAX_LINE_BYTES)?;
            if path.is_empty() || path.contains('\0') {
                return Err(bad("build_memory_sources", format!("{path:?}, which is no path")));
            }
        }
        let skills = self.skills.iter().map(|it| [&it.name, &it.description, &it.body]);
        check_named("build_skills", "a body", MAX_BODY_BYTES, skills)?;
        let subagents =
            self.subagents.iter().map(|it| [&it.name, &it.description, &it.system_prompt]);
        check_named("build_subagents", "a system prompt", MAX_TEXT_BYTES, subagents)?;
        let instruction = &self.runtime_control_policy.instruction;
        check_text("build_runtime_control_policy", "an instruction", instruction)
    }
}

fn check_named<'a>(
    hook: &str,
    what: &str,
    limit: usize,
    mut items: impl Iterator<Item = [&'a String; 3]> + Clone,
) -> Result<(), Fault> {
    let named = items.clone().map(|[name, description, _]| [name, description]);
    check_names(hook, named, "is one line, not empty and without a slash", |name| {
        !name.trim().is_empty() && !name.contains(|c: char| c == '/' || c.is_control())
    })?;
    items.try_for_each(|[.., text]| check_size(hook, what, text, limit))
}
