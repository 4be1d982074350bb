//! What a harness has run in a task: its start-up commands, and its own tools.

use roundpen_runtime::bindings::commands::Tool;
use roundpen_runtime::{Fault, HostError};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Hook;
use crate::limits::{bad, check_count, check_names, check_text};

/// The names that a harness's own tools cannot have.
pub const BUILT_IN_TOOLS: [&str; 8] =
    ["ls", "read_file", "write_file", "edit_file", "glob", "grep", "execute", "task"];

/// The values of [`Hook::STARTUP_COMMANDS`] and [`Hook::TOOLS`]. The first harness has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Commands {
    /// Run in order before the first turn.
    pub startup: Vec<String>,
    /// Offered beside the built-in tools.
    pub tools: Vec<Tool>,
}

impl Commands {
    /// Whether the harness has nothing run.
    pub fn is_empty(&self) -> bool {
        self.startup.is_empty() && self.tools.is_empty()
    }

    /// Refuses a harness with commands, unless the user has allowed them. `file` names it.
    pub fn require_consent(&self, file: &str, is_allowed: bool) -> Result<(), HostError> {
        if is_allowed || self.is_empty() {
            return Ok(());
        }
        Err(HostError::new(format!(
            "{file} has start-up commands or tools of its own, which run in a task. \
            `roundpen inspect` lists them, and --allow-harness-commands allows them."
        )))
    }

    /// Each hook's name, with its value.
    pub fn values(&self) -> [(&'static str, Value); 2] {
        [(Hook::STARTUP_COMMANDS.name, json!(self.startup)), (Hook::TOOLS.name, json!(self.tools))]
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        let hook = Hook::STARTUP_COMMANDS.name;
        check_count(hook, self.startup.len())?;
        for command in &self.startup {
            check_text(hook, "a command", command)?;
            if command.trim().is_empty() || command.contains('\0') {
                return Err(bad(hook, "a command that is empty or holds a NUL character".into()));
            }
        }
        check_identifiers(self.tools.iter().map(|it| [&it.name, &it.description]))?;
        for Tool { name, parameters, .. } in &self.tools {
            if BUILT_IN_TOOLS.contains(&&**name) {
                let what = format!("the name {name:?}, which a built-in tool has");
                return Err(bad(Hook::TOOLS.name, what));
            }
            check_identifiers(parameters.iter().map(|it| [&it.name, &it.description]))?;
        }
        Ok(())
    }
}

/// A provider would refuse the whole request over a name of another form.
fn check_identifiers<'a>(
    items: impl ExactSizeIterator<Item = [&'a String; 2]>,
) -> Result<(), Fault> {
    check_count(Hook::TOOLS.name, items.len())?;
    let rule = "is a letter, and then letters, digits and underscores";
    check_names(Hook::TOOLS.name, items, rule, |name| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
