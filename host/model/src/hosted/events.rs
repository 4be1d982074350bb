//! Splits a response's body into events as it arrives.
//!
//! The first line tells how. Servers and proxies mislabel their content, and some answer a request
//! for a stream with one whole reply.

use std::mem::take;

use serde_json::{Value, json};

use super::api::Api;
use super::complaint::Complaint;

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Unknown,
    ServerSentEvents,
    /// Ollama's: an object on each line.
    Lines,
    Whole,
}

pub struct Events {
    api: Api,
    framing: Framing,
    line: Vec<u8>,
    /// The event so far, or all of a body that is no stream.
    data: String,
    /// Whether the stream has labelled this event an error.
    is_error: bool,
}

impl Events {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            framing: Framing::Unknown,
            line: Vec::new(),
            data: String::new(),
            is_error: false,
        }
    }

    /// The events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let pieces = bytes.split_inclusive(|&byte| byte == b'\n');
        let event_of = |piece: &[u8]| {
            self.line.extend_from_slice(piece);
            piece.ends_with(b"\n").then(|| self.end_line()).flatten()
        };
        pieces.filter_map(event_of).collect()
    }

    /// The last event, if the body ends without a blank line.
    pub fn finish(&mut self) -> Vec<String> {
        self.feed(b"\n\n")
    }

    /// The finished body, if it is no stream.
    pub fn whole(&self) -> Option<&str> {
        matches!(self.framing, Framing::Whole | Framing::Unknown).then_some(&self.data)
    }

    /// The bytes that wait for the end of their event.
    pub fn held(&self) -> usize {
        self.line.len() + self.data.len()
    }

    fn end_line(&mut self) -> Option<String> {
        let bytes = take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        let is_blank = line.trim().is_empty();
        if self.framing == Framing::Unknown && !is_blank {
            self.framing = self.framing_of(line);
        }
        let data = match self.framing {
            Framing::Unknown => return None,
            Framing::Lines => return (!is_blank).then(|| line.into()),
            Framing::Whole => line,
            Framing::ServerSentEvents if is_blank => {
                let (data, is_error) = (take(&mut self.data), take(&mut self.is_error));
                return (!data.trim().is_empty())
                    .then(|| if is_error { as_error(data) } else { data });
            }
            // Gemini breaks a stream off with an error in bare JSON.
            Framing::ServerSentEvents if line.starts_with(['{', ' ', '}']) => line,
            Framing::ServerSentEvents => {
                // Older llama.cpp servers send an error in a field of that name.
                let (field, value) = line.split_once(':')?;
                self.is_error |= field == "error" || (field, value.trim()) == ("event", "error");
                matches!(field, "data" | "error").then_some(value)?
            }
        };
        self.data.extend([data, "\n"]);
        None
    }

    fn framing_of(&self, first_line: &str) -> Framing {
        let is_message = |it: Value| it["done"].is_boolean();
        if ["data:", "event:", "error:", "id:", "retry:", ":"]
            .iter()
            .any(|it| first_line.starts_with(it))
        {
            Framing::ServerSentEvents
        } else if self.api == Api::Ollama && serde_json::from_str(first_line).is_ok_and(is_message)
        {
            Framing::Lines
        } else {
            Framing::Whole
        }
    }
}

/// The event in a shape that is known for an error.
fn as_error(data: String) -> String {
    let json = serde_json::from_str(&data).unwrap_or_else(|_| Value::from(data.trim()));
    Complaint::within(&json).map_or_else(|| json!({ "error": json }).to_string(), |_| data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_wherever_the_bytes_are_split() {
        let events =
            "\u{feff}: hello\r\n\r\nevent: a\r\ndata: é\r\ndata:2\r\n\r\nid: 1\n\n{\n  3\n}";
        let lines = "{\"done\":false}\n\n{\"é\":1}";
        for (api, body, expected) in [
            (Api::Gemini, events, [" é\n2\n", "{\n  3\n}\n"]),
            (Api::Ollama, lines, ["{\"done\":false}", "{\"é\":1}"]),
        ] {
            for size in 1..=body.len() {
                let mut events = Events::new(api);
                let fed =
                    Vec::from_iter(body.as_bytes().chunks(size).flat_map(|it| events.feed(it)));
                assert_eq!([fed, events.finish()].concat(), expected);
                assert_eq!(events.whole(), None);
            }
        }
    }
}
