//! A task's environment variables. It gets those of the host only if the user allows it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::TaskError;
use crate::error::Result;

/// Names the host's variables that tasks may ask for, with commas between.
const ALLOWED: &str = "ROUNDPEN_TASK_ENV";

#[derive(Default, Deserialize)]
pub struct Variables(BTreeMap<String, String>);

impl Variables {
    /// Each as `NAME=value`, with `${HOST}` and `${HOST:-default}` filled in.
    pub fn resolve(&self) -> Result<Vec<String>> {
        self.0.iter().map(|(name, value)| Ok(format!("{name}={}", resolve(value)?))).collect()
    }
}

fn resolve(value: &str) -> Result<String> {
    let template = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let Some(template) = template else { return Ok(value.into()) };
    let (name, default) = match template.split_once(":-") {
        Some((name, default)) => (name, Some(default)),
        None => (template, None),
    };
    if name.is_empty() || name.contains([':', '}']) {
        return Ok(value.into());
    }
    let allowed =
        std::env::var(ALLOWED).is_ok_and(|all| all.split(',').any(|it| it.trim() == name));
    let from_host = allowed.then(|| std::env::var(name).ok()).flatten();
    from_host.or(default.map(String::from)).ok_or_else(|| {
        TaskError::Setup(format!(
            "it asks for this machine's {name}; to hand that over, set it and {ALLOWED}={name}"
        ))
    })
}
