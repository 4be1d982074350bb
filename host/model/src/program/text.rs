//! A conversation with tools as plain text, for programs that know nothing else.

use serde_json::{Deserializer, Value, json};

use crate::{Message, Prompts, Reply, Request, ToolCall};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";

static PROMPTS: Prompts = Prompts::new(&[("conversation.md", include_str!("conversation.md"))]);

pub fn prompt(request: &Request) -> String {
    let Request { system, messages, tools, .. } = request;
    if let (None, [Message::User { text }], []) = (system, &messages[..], &tools[..]) {
        return text.clone();
    }
    let turns = messages.iter().map(|message| match message {
        Message::User { text } => ("user", text.clone()),
        Message::Assistant(reply) => ("assistant", with_calls(reply)),
        Message::Tool { text, .. } => ("tool_result", text.clone()),
    });
    let (turns, tools) =
        (Vec::from_iter(turns), Vec::from_iter(tools.iter().map(|it| json!(it).to_string())));
    PROMPTS.render("conversation.md", json!({ "system": system, "tools": tools, "turns": turns }))
}

/// A program's reply spells out its calls already. One from another backend does not.
fn with_calls(reply: &Reply) -> String {
    if reply.text.contains(OPEN) {
        return reply.text.clone();
    }
    let calls = reply.tool_calls.iter().map(|ToolCall { name, arguments, .. }| {
        format!("\n{OPEN}{}{CLOSE}", json!({ "name": name, "arguments": arguments }))
    });
    calls.fold(reply.text.clone(), |text, call| text + &call)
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
