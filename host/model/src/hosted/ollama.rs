//! A request in Ollama's own API.
//!
//! genai leaves out which tool a result is of, the model's earlier thinking, and most options.

use serde_json::{Map, Value, json};

use super::request::sendable_arguments;
use crate::{Message, Provider, Request, ToolCall};

/// `options` has the model's name and all else that is not the conversation.
pub fn body(request: &Request, options: &Value) -> Value {
    let system = request.system.iter().map(|text| json!({ "role": "system", "content": text }));
    let mut calls: &[ToolCall] = &[];
    let turns = request.messages.iter().map(|message| match message {
        Message::User { text } => json!({ "role": "user", "content": text }),
        Message::Assistant(reply) => {
            calls = &reply.tool_calls;
            let functions = calls.iter().map(|call| {
                json!({ "function": { "name": call.name, "arguments": sendable_arguments(call) } })
            });
            let mut turn = json!({ "role": "assistant", "content": reply.text });
            if !calls.is_empty() {
                turn["tool_calls"] = functions.collect();
            }
            if let Some(thinking) = reply.echo[Provider::Ollama.to_string()].get("thinking") {
                turn["thinking"] = thinking.clone();
            }
            turn
        }
        Message::Tool { call, text } => {
            let name = calls.iter().find(|it| it.id == *call).map(|it| &it.name);
            json!({ "role": "tool", "tool_name": name, "content": text })
        }
    });
    let mut body = json!({ "stream": false, "messages": Vec::from_iter(system.chain(turns)) });
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|it| json!({ "type": "function", "function": it }));
        body["tools"] = tools.collect();
    }
    super::options::merge(&mut body, options.clone());
    body
}

/// The checked options, in the places that Ollama has for them.
pub fn options(mut values: Map<String, Value>, effort: Option<&str>) -> Value {
    if let Some(limit) = values.remove("max_tokens") {
        values.insert("num_predict".into(), limit);
    }
    let think = effort.map(|effort| match effort {
        "none" => json!(false),
        "minimal" => json!("low"),
        "xhigh" => json!("max"),
        level => json!(level),
    });
    let options = (!values.is_empty()).then(|| ("options", values.into()));
    options.into_iter().chain(think.map(|it| ("think", it))).collect()
}
