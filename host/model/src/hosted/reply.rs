//! Reads each API's reply.
//!
//! genai's own reading trims the text, fails on a malformed tool call, takes any JSON for an
//! empty reply, and loses the tokens of a reply that is all reasoning.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::Provider::{self, Anthropic, Gemini, Ollama, OpenAi, OpenRouter};
use crate::{Reply, Request, ToolCall, Usage};

/// `None` if the body is no reply in this API.
pub fn read(api: Provider, body: &Value, request: &Request) -> Option<Reply> {
    let mut reply = match api {
        OpenAi | OpenRouter => openai(body),
        Anthropic => anthropic(body),
        Gemini => gemini(body),
        Ollama => ollama(body),
    }?;
    // It is needed only between tool calls, and is often larger than the reply.
    let kept = reply.echo.as_object().into_iter().flatten().filter(|(_, value)| {
        let empty = value.as_array().map_or(value.is_null(), |it| it.iter().all(Value::is_null));
        !empty && !request.tools.is_empty()
    });
    let kept: Map<_, _> = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    reply.echo = if kept.is_empty() { Value::Null } else { json!({ api.to_string(): kept }) };
    super::binding::stamp(&mut reply, request);
    Some(complete(api, reply, request))
}

/// A reply for a tool call that the server could not parse, and so reported as an error.
pub fn unparsed_call(api: Provider, written: &str, request: &Request) -> Reply {
    complete(api, Reply { tool_calls: vec![malformed(written)], ..Reply::default() }, request)
}

/// Fills in the ids and counts that the server left out.
fn complete(api: Provider, mut reply: Reply, request: &Request) -> Reply {
    let mut ids = HashSet::new();
    for (index, call) in reply.tool_calls.iter_mut().enumerate() {
        if call.id.is_empty() || ids.contains(&call.id) {
            call.id = match api {
                // genai does not send an id of this form back.
                Gemini => format!("call#{}#{index}", call.name),
                _ => format!("call_{}_{index}", request.messages.len()),
            };
        }
        while !ids.insert(call.id.clone()) {
            call.id.push('_');
        }
    }
    if reply.usage.tokens() == 0 {
        let sent = json!([request.system, request.messages, request.tools]).to_string().len();
        let calls = reply.tool_calls.iter().map(|call| call.arguments.to_string().len());
        reply.usage = Usage::guess(sent, reply.text.len() + calls.sum::<usize>());
    }
    reply
}

fn openai(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    if reason == "error" || !message.is_object() && reason != "content_filter" {
        return None;
    }
    let mut usage = usage(&body["usage"], &["prompt_tokens"], &["completion_tokens"]);
    // Some servers count reasoning in the total alone.
    let total = body["usage"]["total_tokens"].as_u64().unwrap_or(0);
    usage.output_tokens = usage.output_tokens.max(total.saturating_sub(usage.input_tokens));
    let cut = ["length", "content_filter", "model_length", "max_tokens", "abort"];
    Some(Reply {
        text: text(&message["content"]) + message["refusal"].as_str().unwrap_or_default(),
        tool_calls: function_calls(message),
        truncated: cut.contains(&reason) || reason == "insufficient_system_resource",
        usage,
        echo: json!({
            "reasoning_details": message["reasoning_details"],
            "reasoning_content": message["reasoning_content"],
        }),
    })
}

fn anthropic(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let calls = blocks.iter().filter(|block| block["type"] == "tool_use");
    let thinking = blocks
        .iter()
        .filter(|block| matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking")));
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Some(Reply {
        text: text(&body["content"]),
        tool_calls: calls.map(|it| call(&it["id"], &it["name"], &it["input"])).collect(),
        truncated: !is_among(&body["stop_reason"], &["end_turn", "tool_use", "stop_sequence"]),
        usage: usage(&body["usage"], &input, &["output_tokens"]),
        echo: json!({ "thinking": thinking.collect::<Vec<_>>() }),
    })
}

fn gemini(body: &Value) -> Option<Reply> {
    let candidate = &body["candidates"][0];
    let blocked = body["promptFeedback"]["blockReason"].is_string();
    if !candidate.is_object() && !blocked {
        return None;
    }
    let parts = &candidate["content"]["parts"];
    let (calls, others): (Vec<_>, Vec<_>) =
        items(parts).partition(|part| part["functionCall"].is_object());
    let functions = calls.iter().map(|part| &part["functionCall"]);
    let mut tool_calls: Vec<_> =
        functions.map(|it| call(&it["id"], &it["name"], &it["args"])).collect();
    let reason = &candidate["finishReason"];
    let unparsed = reason == "MALFORMED_FUNCTION_CALL" || reason == "UNEXPECTED_TOOL_CALL";
    if unparsed {
        tool_calls.push(malformed(candidate["finishMessage"].as_str().unwrap_or_default()));
    }
    let output = ["candidatesTokenCount", "thoughtsTokenCount"];
    Some(Reply {
        text: text(parts),
        tool_calls,
        truncated: blocked || !unparsed && !is_among(reason, &["STOP"]),
        usage: usage(&body["usageMetadata"], &["promptTokenCount"], &output),
        echo: json!({
            "text_signature": others.iter().find_map(|part| part.get("thoughtSignature")),
            "call_signatures": calls.iter().map(|it| &it["thoughtSignature"]).collect::<Vec<_>>(),
        }),
    })
}

fn ollama(body: &Value) -> Option<Reply> {
    let message = body.get("message").filter(|message| message.is_object())?;
    Some(Reply {
        text: text(&message["content"]),
        tool_calls: function_calls(message),
        truncated: body["done"] == false || !is_among(&body["done_reason"], &["stop"]),
        usage: usage(body, &["prompt_eval_count"], &["eval_count"]),
        echo: json!({ "thinking": message["thinking"] }),
    })
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A missing reason is taken for an ordinary one.
fn is_among(reason: &Value, ordinary: &[&str]) -> bool {
    reason.as_str().is_none_or(|reason| ordinary.contains(&reason))
}

/// A string, or a list of parts of which the reasoning is left out.
fn text(content: &Value) -> String {
    let said =
        items(content).filter(|it| it["thought"] != true && is_among(&it["type"], &["text"]));
    content.as_str().into_iter().chain(said.filter_map(|part| part["text"].as_str())).collect()
}

fn function_calls(message: &Value) -> Vec<ToolCall> {
    let calls = items(&message["tool_calls"]);
    calls.map(|it| call(&it["id"], &it["function"]["name"], &it["function"]["arguments"])).collect()
}

fn call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall {
        id: id.as_str().unwrap_or_default().into(),
        name: name.as_str().filter(|name| !name.is_empty()).unwrap_or(ToolCall::UNNAMED).into(),
        arguments: ToolCall::arguments_from(arguments),
    }
}

fn malformed(written: &str) -> ToolCall {
    ToolCall { id: String::new(), name: ToolCall::UNNAMED.into(), arguments: written.into() }
}

fn usage(counts: &Value, input: &[&str], output: &[&str]) -> Usage {
    let sum = |names: &[&str]| {
        names.iter().filter_map(|name| counts[name].as_u64()).fold(0, u64::saturating_add)
    };
    Usage { input_tokens: sum(input), output_tokens: sum(output), ..Usage::default() }
}
