//! Keeps keys out of what is shown and stored.

mod command;
mod option;
mod recognize;

use std::cmp::Reverse;
use std::env;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Reply;

const MASK: &str = "[hidden]";
/// A shorter key is a placeholder such as `EMPTY` or `ollama`, which replies may use as a word.
const SHORTEST_IN_REPLY: usize = 12;
const SHORTEST_IN_MESSAGE: usize = 6;

/// Finds the keys in commands and options, and from then on hides them wherever they are quoted.
///
/// Hiding gives the same text for any key, and changes nothing when it is done again. So a run
/// can compare what it stored with a command whose key has been replaced.
#[derive(Default)]
pub struct Secrets {
    /// Longest first, since one secret may contain another.
    replacements: Vec<Replacement>,
}

struct Replacement {
    text: String,
    shown: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Key,
    /// It may be a key, or a word that replies need. Only messages lose it.
    Possible,
    /// A whole command that holds a key, which may be too short to be replaced alone.
    Command,
}

impl Secrets {
    /// These, and the values of variables that are named as keys are.
    pub(crate) fn with(keys: Vec<String>) -> Self {
        let mut secrets = Self::default();
        keys.iter().for_each(|key| secrets.add_key(key));
        let endings = ["API_KEY", "_TOKEN", "_SECRET", "ACCESS_KEY"];
        for (name, value) in env::vars_os() {
            if endings.iter().any(|ending| name.to_string_lossy().ends_with(ending)) {
                secrets.add_key(value.to_string_lossy().trim());
            }
        }
        secrets
    }

    /// The secrets in a program's arguments, for a message that may quote one of them.
    pub fn of_arguments(arguments: &[impl AsRef<std::ffi::OsStr>]) -> Self {
        let mut secrets = Self::default();
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.as_ref().to_string_lossy()));
        // A shell splits unquoted JSON between a field's name and its value.
        for pair in arguments.windows(2).filter(|pair| pair[0].ends_with(':')) {
            secrets.hide_in_command(&pair.join(" "));
        }
        for argument in &arguments {
            secrets.hide_in_command(argument);
            if let Some((_, value)) = argument.split_once('=').filter(|it| it.0.starts_with("--")) {
                secrets.hide_in_command(value);
            }
        }
        secrets
    }

    /// A command line with `[hidden]` in place of each key.
    pub fn hide_in_command(&mut self, line: &str) -> String {
        let (mut keys, mut shown) = (Vec::new(), line.to_owned());
        Self::with(Vec::new()).scrub_text(&mut shown);
        let shown = command::hide(&shown, &mut keys);
        for (key, kind) in keys {
            if kind == Kind::Key { self.add_key(&key) } else { self.add_possible(&key) }
        }
        if shown != line {
            self.add(line, &shown, Kind::Command);
        }
        shown
    }

    /// The value of a model's option, as a run may store it.
    pub fn hide_in_option(&mut self, name: &str, value: &str) -> String {
        option::hide(name, value, self)
    }

    /// A message without any of the keys.
    pub fn scrub(&self, message: &str) -> String {
        self.replacements.iter().fold(message.into(), |text, it| text.replace(&it.text, &it.shown))
    }

    /// Hides the keys in stored data, but for those so short that they may be ordinary words.
    pub fn scrub_value(&self, value: &mut Value) {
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

    pub(crate) fn scrub_reply(&self, reply: &mut Reply) {
        self.scrub_text(&mut reply.text);
        for call in &mut reply.tool_calls {
            self.scrub_text(&mut call.id);
            self.scrub_text(&mut call.name);
            self.scrub_value(&mut call.arguments);
        }
        self.scrub_value(&mut reply.echo);
    }

    fn scrub_text(&self, text: &mut String) {
        for Replacement { text: secret, shown, kind } in &self.replacements {
            match kind {
                // A text that quotes the whole command is an error message, so short keys go too.
                Kind::Command if text.contains(secret) => *text = self.scrub(text),
                Kind::Key if secret.len() >= SHORTEST_IN_REPLY && text.contains(secret) => {
                    *text = text.replace(secret, shown);
                }
                _ => {}
            }
        }
    }

    fn add_key(&mut self, key: &str) {
        let decoded = percent_decode_str(key).decode_utf8_lossy();
        for spelling in [key, &decoded, recognize::token_in(key)] {
            if spelling.len() >= SHORTEST_IN_MESSAGE && !MASK.contains(spelling) {
                self.add(spelling, MASK, Kind::Key);
            }
        }
    }

    /// Hides a text from messages, in case it is a key under a name that does not say so.
    pub(crate) fn add_possible(&mut self, text: &str) {
        if text.len() >= SHORTEST_IN_REPLY {
            self.add(text, MASK, Kind::Possible);
        }
    }

    fn add(&mut self, text: &str, shown: &str, kind: Kind) {
        self.replacements.push(Replacement { text: text.into(), shown: shown.into(), kind });
        self.replacements.sort_by_key(|it| Reverse(it.text.len()));
    }
}

/// Enough of a hash to notice a changed setting, and too little to confirm a guess at a key.
fn fingerprint(text: &str) -> String {
    if text == MASK { MASK.into() } else { format!("[hidden-{:.4x}]", Sha256::digest(text)) }
}

fn is_hidden(text: &str) -> bool {
    text == MASK || text.len() == "[hidden-0000]".len() && text.starts_with("[hidden-")
}
