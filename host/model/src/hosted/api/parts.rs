//! The parts of requests and replies that several APIs share.

use serde_json::{Value, json};

use crate::hosted::json::{items, merge, nonempty, remove};
use crate::{Message, Reply, Request, ToolCall};

/// A missing reason is taken for an ordinary one.
pub fn is_among(reason: &Value, ordinary: &[&str]) -> bool {
    reason.as_str().is_none_or(|reason| ordinary.contains(&reason))
}

/// A string, or a list of parts of which the reasoning is left out.
pub fn text_in(content: &Value) -> String {
    let said = items(content)
        .filter(|it| it["thought"] != true && is_among(&it["type"], &["text", "output_text"]));
    content.as_str().into_iter().chain(said.filter_map(|part| part["text"].as_str())).collect()
}

/// The reply's text, unless it is blank, which some APIs refuse.
pub fn said(reply: &Reply) -> Option<&str> {
    Some(&*reply.text).filter(|text| !text.trim().is_empty())
}

pub fn call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall {
        id: id.as_str().unwrap_or_default().into(),
        name: nonempty(name).unwrap_or(ToolCall::UNNAMED).into(),
        arguments: ToolCall::arguments_from(arguments),
    }
}

/// The calls of a message in the shape of Chat Completions.
pub fn function_calls(message: &Value) -> Vec<ToolCall> {
    let calls = items(&message["tool_calls"]);
    calls.map(|it| call(&it["id"], &it["function"]["name"], &it["function"]["arguments"])).collect()
}

/// A body with these messages after the system prompt, in the shape of Chat Completions.
pub fn chat_body(request: &Request, turns: impl Iterator<Item = Value>) -> Value {
    let system = request.system.iter().map(|text| json!({ "role": "system", "content": text }));
    let mut body = json!({ "messages": Vec::from_iter(system.chain(turns)) });
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|it| json!({ "type": "function", "function": it }));
        body["tools"] = tools.collect();
    }
    body
}

/// The name of the tool that was last called under this id.
pub fn tool_of<'a>(earlier: &'a [Message], id: &str) -> &'a str {
    let mut calls = earlier.iter().rev().flat_map(|message| match message {
        Message::Assistant(reply) => &reply.tool_calls[..],
        _ => &[],
    });
    calls.find(|call| call.id == id).map_or(ToolCall::UNNAMED, |call| &call.name)
}

/// Servers refuse a history whose arguments are no object, even if their model wrote it.
pub fn sendable_arguments(ToolCall { arguments, .. }: &ToolCall) -> Value {
    match arguments {
        Value::Object(_) => arguments.clone(),
        _ => json!({ "malformed_arguments": arguments }),
    }
}

/// OpenAI refuses a history with a name such as `multi_tool_use.parallel`, which models make up.
pub fn sendable_name(call: &ToolCall) -> String {
    call.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// Adds one of a turn's results. The results of parallel calls must share a message.
pub fn push_result(turns: &mut Vec<Value>, earlier: &[Message], field: &str, result: Value) {
    match (earlier.last(), turns.last_mut().and_then(|turn| turn[field].as_array_mut())) {
        (Some(Message::Tool { .. }), Some(results)) => results.push(result),
        _ => turns.push(json!({ "role": "user", field: [result] })),
    }
}

/// For an API whose reply is a list of blocks, which must come back in the same order.
pub struct Blocks {
    /// The `type` of a block of text.
    pub text: &'static str,
    /// The `type` of a tool call.
    pub call: &'static str,
    /// The fields of such a block that a [`ToolCall`] holds.
    pub call_fields: [&'static str; 3],
}

impl Blocks {
    pub fn calls(&self, blocks: &Value) -> Vec<ToolCall> {
        let [id, name, arguments] = self.call_fields;
        let calls = items(blocks).filter(|block| block["type"] == self.call);
        calls.map(|it| call(&it[id], &it[name], &it[arguments])).collect()
    }

    /// The blocks without what the reply's calls hold, and without blank text.
    pub fn to_keep(&self, blocks: &Value) -> Value {
        let is_blank =
            |block: &Value| block["text"].as_str().is_some_and(|it| it.trim().is_empty());
        let strip = |mut block: Value| {
            if block["type"] == self.call {
                self.call_fields.iter().for_each(|field| remove(&mut block, field));
            }
            block
        };
        items(blocks).filter(|it| !is_blank(it)).cloned().map(strip).collect()
    }

    /// The kept blocks with the calls put back, and then the text and calls that they lack.
    pub fn restored(
        &self,
        kept: &Value,
        text: Option<Value>,
        mut calls: impl Iterator<Item = Value>,
    ) -> Vec<Value> {
        let restore = |mut block: Value| {
            if block["type"] == self.call {
                merge(&mut block, calls.next()?);
            }
            Some(block)
        };
        let mut blocks = Vec::from_iter(items(kept).cloned().filter_map(restore));
        let has_text = blocks.iter().any(|block| block["type"] == self.text);
        blocks.extend(text.filter(|_| !has_text).into_iter().chain(calls));
        // Reasoning is refused unless what it led to follows.
        let last = blocks.iter().rposition(|it| it["type"] == self.text || it["type"] == self.call);
        blocks.truncate(last.map_or(0, |at| at + 1));
        blocks
    }
}
