//! A conversation with tools as plain text, for programs that know nothing else.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Deserializer, Value, json};

use crate::{Message, Prompts, Reply, Request, ToolCall};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";

static PROMPTS: Prompts = Prompts::new(&[("conversation.md", include_str!("conversation.md"))]);

#[derive(Serialize)]
struct Layout<'a> {
    system: &'a Option<String>,
    tools: Vec<String>,
    turns: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Turn<'a> {
    tag: &'static str,
    text: Cow<'a, str>,
}

pub fn prompt(request: &Request) -> String {
    let Request { system, messages, tools, .. } = request;
    if let (None, [Message::User { text }], []) = (system, &messages[..], &tools[..]) {
        return text.clone();
    }
    let turns = messages.iter().map(|message| match message {
        Message::User { text } => Turn { tag: "user", text: text.into() },
        Message::Assistant(reply) => Turn { tag: "assistant", text: with_calls(reply) },
        Message::Tool { text, .. } => Turn { tag: "tool_result", text: text.into() },
    });
    let tools = tools.iter().map(|tool| json!(tool).to_string()).collect();
    PROMPTS.render("conversation.md", Layout { system, tools, turns: turns.collect() })
}

/// A program's reply spells out its calls already. One from another backend does not.
fn with_calls(reply: &Reply) -> Cow<'_, str> {
    if reply.text.contains(OPEN) {
        return Cow::from(&reply.text);
    }
    let calls = reply.tool_calls.iter().map(|ToolCall { name, arguments, .. }| {
        format!("\n{OPEN}{}{CLOSE}", json!({ "name": name, "arguments": arguments }))
    });
    calls.fold(reply.text.clone(), |text, call| text + &call).into()
}

pub fn tool_calls(reply: &str) -> Vec<ToolCall> {
    let (mut calls, mut rest) = (Vec::new(), reply);
    while let Some((_, inside)) = rest.split_once(OPEN) {
        // The JSON is parsed before the closing tag is looked for, since its strings may hold tags.
        let mut values = Deserializer::from_str(inside).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        let parsed = if value.is_some() { values.byte_offset() } else { 0 };
        let after = &inside[parsed..];
        let after = &after[..after.find(OPEN).unwrap_or(after.len())];
        let trailing = after.split_once(CLOSE).map_or(after, |(trailing, _)| trailing);
        let (written, next) = inside.split_at(parsed + trailing.len());
        let (name, arguments) = match value.filter(|_| trailing.trim().is_empty()) {
            Some(value) if let Some(call) = well_formed(&value) => call,
            _ => (name_in(written).unwrap_or(ToolCall::UNNAMED).into(), written.trim().into()),
        };
        calls.push(ToolCall { id: format!("call_{}", calls.len() + 1), name, arguments });
        rest = next;
    }
    calls
}

fn well_formed(call: &Value) -> Option<(String, Value)> {
    let arguments = match call.get("arguments") {
        Some(arguments) => ToolCall::arguments_from(arguments),
        None if call.as_object()?.len() == 1 => json!({}),
        None => return None,
    };
    Some((call["name"].as_str()?.into(), arguments))
}

fn name_in(broken: &str) -> Option<&str> {
    let value = broken.split_once("\"name\"")?.1.trim_start().strip_prefix(':')?;
    Some(value.trim_start().strip_prefix('"')?.split_once('"')?.0)
}
