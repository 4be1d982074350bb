//! A task's environment variables. It gets those of the host only if the user allows it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::TaskError;
use crate::error::Result;

/// Names the host's variables that tasks may ask for, with commas between.
const ALLOWED: &str = "ROUNDPEN_TASK_ENV";

#[derive(Clone, Default, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Variables(pub BTreeMap<String, Vec<Piece>>);

/// A part of a variable's value.
#[derive(Clone)]
pub enum Piece {
    Text(String),
    Host { name: String, default: Option<String> },
}

impl Variables {
    /// Each as `NAME=value`, with the host's variables filled in.
    pub fn resolve(&self) -> Result<Vec<String>> {
        check([self])?;
        let value = |pieces: &[Piece]| String::from_iter(pieces.iter().flat_map(Piece::resolve));
        Ok(self.0.iter().map(|(name, pieces)| format!("{name}={}", value(pieces))).collect())
    }
}

/// Names every variable of the host's that is asked for and not handed over.
pub fn check<'a>(all: impl IntoIterator<Item = &'a Variables>) -> Result<()> {
    let pieces = all.into_iter().flat_map(|variables| variables.0.values().flatten());
    let missing = BTreeSet::from_iter(pieces.filter_map(|piece| piece.resolve().err()));
    let names = Vec::from_iter(missing).join(",");
    let advice = match names.contains(',') {
        _ if names.is_empty() => return Ok(()),
        true => "to hand those over, set them",
        false => "to hand that over, set it",
    };
    Err(TaskError::Setup(format!(
        "it asks for this machine's {names}; {advice} and {ALLOWED}={names}"
    )))
}

impl From<BTreeMap<String, String>> for Variables {
    fn from(table: BTreeMap<String, String>) -> Self {
        Self(table.into_iter().map(|(name, value)| (name, vec![Piece::of_toml(value)])).collect())
    }
}

impl Piece {
    /// In task.toml only a whole value is a template: `${NAME}` or `${NAME:-default}`.
    fn of_toml(value: String) -> Self {
        let template = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let Some(template) = template else { return Self::Text(value) };
        let (name, default) = match template.split_once(":-") {
            Some((name, default)) => (name, Some(default.into())),
            None => (template, None),
        };
        if name.is_empty() || name.contains([':', '}']) {
            return Self::Text(value);
        }
        Self::Host { name: name.into(), default }
    }

    /// The text, or else the name of the missing variable.
    fn resolve(&self) -> std::result::Result<String, &str> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Host { name, default } => {
                let allowed = std::env::var(ALLOWED)
                    .is_ok_and(|all| all.split(',').any(|it| it.trim() == name));
                let from_host = allowed.then(|| std::env::var(name).ok()).flatten();
                from_host.or(default.clone()).ok_or(name)
            }
        }
    }
}
