//! What the nine `build_*` hooks return, and how much they may.

use std::collections::HashSet;

use roundpen_runtime::bindings::hooks::{RuntimeControlPolicy, Skill, Subagent};
use roundpen_runtime::{Fault, FaultKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Hook;

const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_LINE_BYTES: usize = 1 << 10;
const MAX_NAME_BYTES: usize = 64;
const MAX_ITEMS: usize = 32;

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
            if let Some(items) = value.as_array().filter(|items| items.len() > MAX_ITEMS) {
                let count = items.len();
                return Err(bad(hook, format!("{count} items, and the limit is {MAX_ITEMS}")));
            }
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
    items: impl Iterator<Item = [&'a String; 3]>,
) -> Result<(), Fault> {
    let mut seen = HashSet::new();
    for [name, description, text] in items {
        check_size(hook, "a name", name, MAX_NAME_BYTES)?;
        if name.trim().is_empty() || name.contains(|c: char| c == '/' || c.is_control()) {
            let rule = "a name is one line, not empty and without a slash";
            return Err(bad(hook, format!("the name {name:?}, but {rule}")));
        }
        if !seen.insert(name) {
            return Err(bad(hook, format!("the name {name:?} twice")));
        }
        check_size(hook, "a description", description, MAX_LINE_BYTES)?;
        check_size(hook, what, text, limit)?;
    }
    Ok(())
}

/// Refuses a text of over 16 KiB that `hook` returned.
pub fn check_text(hook: &str, what: &str, text: &str) -> Result<(), Fault> {
    check_size(hook, what, text, MAX_TEXT_BYTES)
}

fn check_size(hook: &str, what: &str, text: &str, limit: usize) -> Result<(), Fault> {
    if text.len() > limit {
        return Err(bad(hook, format!("{what} of {} bytes, and the limit is {limit}", text.len())));
    }
    Ok(())
}

fn bad(hook: &str, what: String) -> Fault {
    Fault::new(FaultKind::BadReturn, format!("{hook} returned {what}"))
}
