//! `$NAME` and `${NAME}` in a compose file's values.

use std::collections::BTreeMap;

use super::config::Config;
use super::variables::Piece;

/// Stands for the name that Harbor gives to the task's own image.
pub const OWN_IMAGE: &str = "<the task's image>";
pub const LOG_FOLDERS: [(&str, &str); 3] = [
    ("VERIFIER_LOGS", "/logs/verifier"),
    ("AGENT_LOGS", "/logs/agent"),
    ("ARTIFACTS", "/logs/artifacts"),
];

/// The variables that Harbor defines for a compose file.
pub struct Scope(BTreeMap<String, Vec<Piece>>);

impl Scope {
    pub fn of(config: &Config) -> Self {
        let mut known = config.variables.0.clone();
        let mut define = |name: &str, value: Option<String>| {
            known.extend(value.map(|value| (name.to_owned(), vec![Piece::Text(value)])));
        };
        define("CONTEXT_DIR", Some(".".into()));
        define("MAIN_IMAGE_NAME", Some(OWN_IMAGE.into()));
        define("PREBUILT_IMAGE_NAME", config.image.clone().or(Some(OWN_IMAGE.into())));
        define("CPUS", config.cpus.map(|cpus| cpus.to_string()));
        define("MEMORY", config.memory_mb.map(|megabytes| format!("{megabytes}M")));
        for (name, folder) in LOG_FOLDERS {
            define(&format!("HOST_{name}_PATH"), Some(folder.into()));
            define(&format!("ENV_{name}_PATH"), Some(folder.into()));
        }
        Self(known)
    }

    /// None if the text has a form that is not understood, such as a default within a default.
    pub fn pieces(&self, mut text: &str) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        while let Some((before, rest)) = text.split_once('$') {
            pieces.push(Piece::Text(before.into()));
            let (template, after) = match rest.strip_prefix('{') {
                Some(rest) => rest.split_once('}')?,
                None => split_name(rest),
            };
            text = after;
            if template.is_empty() {
                pieces.push(Piece::Text("$".into()));
                text = rest.strip_prefix('$').unwrap_or(rest);
            } else {
                pieces.extend(self.variable(template)?);
            }
        }
        pieces.push(Piece::Text(text.into()));
        Some(pieces)
    }

    /// The text with defaults in place of the host's variables, which must not decide what runs.
    pub fn text(&self, text: &str) -> Option<String> {
        let fixed = |piece| match piece {
            Piece::Text(text) => Some(text),
            Piece::Host { default, .. } => default,
        };
        self.pieces(text)?.into_iter().map(fixed).collect()
    }

    fn variable(&self, template: &str) -> Option<Vec<Piece>> {
        let (name, modifier) = split_name(template);
        let default = match modifier.strip_prefix(':').unwrap_or(modifier).split_at_checked(1) {
            _ if name.is_empty() => return None,
            // Older files use these whether or not they are set, and Compose then leaves a blank.
            _ if modifier.is_empty() => {
                ["TEST_DIR", "CPUS", "MEMORY"].contains(&name).then(String::new)
            }
            Some(("-", default)) if !default.contains('$') => Some(default.into()),
            Some(("?", _)) => None,
            _ => return None,
        };
        let from_host = || vec![Piece::Host { name: name.into(), default }];
        Some(self.0.get(name).cloned().unwrap_or_else(from_host))
    }
}

/// The name that the text begins with, if any, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let rest = match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => text,
        false => text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_'),
    };
    text.split_at(text.len() - rest.len())
}
