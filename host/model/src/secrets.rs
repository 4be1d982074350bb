//! Keeps keys out of what is shown and stored.

use std::cmp::Reverse;
use std::env;

use serde_json::Value;

use crate::Reply;

const MASK: &str = "[hidden]";
/// Anything shorter is a placeholder such as `EMPTY` or `ollama`, and a word in honest replies.
const SHORTEST_IN_REPLY: usize = 12;
const SHORTEST_IN_MESSAGE: usize = 6;

/// Longest first, as one may hold another.
pub struct Secrets(Vec<String>);

impl Secrets {
    /// These, and the values of variables that are named as keys are.
    pub fn with(mut secrets: Vec<String>) -> Self {
        let endings = ["API_KEY", "_TOKEN", "_SECRET", "ACCESS_KEY"];
        for (name, value) in env::vars_os() {
            if endings.iter().any(|ending| name.to_string_lossy().ends_with(ending)) {
                secrets.push(value.to_string_lossy().trim().into());
            }
        }
        secrets.retain(|secret| secret.len() >= SHORTEST_IN_MESSAGE);
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn scrub(&self, message: &str) -> String {
        self.0.iter().fold(message.into(), |text, secret| text.replace(secret, MASK))
    }

    pub fn scrub_reply(&self, reply: &mut Reply) {
        self.scrub_text(&mut reply.text);
        for call in &mut reply.tool_calls {
            self.scrub_text(&mut call.id);
            self.scrub_text(&mut call.name);
            self.scrub_value(&mut call.arguments);
        }
        self.scrub_value(&mut reply.echo);
    }

    fn scrub_text(&self, text: &mut String) {
        for secret in &self.0 {
            if secret.len() >= SHORTEST_IN_REPLY && text.contains(secret) {
                *text = text.replace(secret, MASK);
            }
        }
    }

    fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.scrub_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item)),
            Value::Object(fields) => {
                for (mut name, mut item) in std::mem::take(fields) {
                    self.scrub_text(&mut name);
                    self.scrub_value(&mut item);
                    fields.insert(name, item);
                }
            }
            _ => {}
        }
    }
}
