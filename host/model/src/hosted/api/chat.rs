//! OpenAI's Chat Completions API, as compatible servers and OpenRouter speak it.

use serde_json::{Value, json};

use super::parts::{chat_body, function_calls, sendable_arguments, sendable_name, text_in};
use super::{Dialect, Progress, Prompt};
use crate::hosted::json::{append, count, items, list_in, nonempty, update};
use crate::hosted::options::{Options, rename};
use crate::{Message, Reply, Usage};

/// DeepSeek and llama.cpp use the first name, and vLLM the second. Each gets its own back.
const REASONING_TEXTS: [&str; 2] = ["reasoning_content", "reasoning"];
const CUT_OFF: [&str; 6] = [
    "length",
    "content_filter",
    "model_length",
    "max_tokens",
    "abort",
    "insufficient_system_resource",
];

#[derive(PartialEq)]
pub enum Chat {
    Plain,
    OpenRouter,
}

impl Dialect for Chat {
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String> {
        let mut fields = options.sampling.clone();
        let effort = options.effort.as_deref();
        if *self == Self::OpenRouter {
            let reasoning = match (effort, options.budget) {
                (Some(effort), _) => Some(json!({ "effort": effort })),
                (_, Some(0)) => Some(json!({ "effort": "none" })),
                (_, budget) => budget.map(|tokens| json!({ "max_tokens": tokens })),
            };
            fields.extend(reasoning.map(|it| ("reasoning".into(), it)));
            if !fields.is_empty() {
                // Otherwise it may route to a host that ignores them.
                fields.insert("provider".into(), json!({ "require_parameters": true }));
            }
        } else {
            fields.extend(effort.map(|it| ("reasoning_effort".into(), it.into())));
            fields.insert("stream_options".into(), json!({ "include_usage": true }));
            // OpenAI's reasoning models refuse the older name, and many servers know no other.
            if let [b'g', b'p', b't', b'-', b'5'..=b'9', ..] | [b'o', b'1'..=b'9', ..] =
                model.as_bytes()
            {
                rename(&mut fields, "max_tokens", "max_completion_tokens");
            }
        }
        fields.extend([("model".into(), model.into()), ("stream".into(), true.into())]);
        Ok(fields.into())
    }

    fn write(&self, prompt: &Prompt<'_>) -> Value {
        let needs_marks = *self == Self::OpenRouter && prompt.model.contains("claude");
        let content = |at, text: &str| match needs_marks && prompt.breakpoints.contains(&at) {
            true => {
                json!([{ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }])
            }
            false => text.into(),
        };
        let turns = prompt.request.messages.iter().enumerate().map(|(at, message)| match message {
            Message::User { text } => json!({ "role": "user", "content": content(at, text) }),
            Message::Assistant(reply) => assistant(reply, prompt.echo(reply)),
            Message::Tool { call, text } => {
                json!({ "role": "tool", "tool_call_id": call, "content": content(at, text) })
            }
        });
        chat_body(prompt.request, turns)
    }

    fn absorb(&self, body: &mut Value, event: &Value) -> Progress {
        if event["usage"].is_object() {
            update(&mut body["usage"], &event["usage"]);
        }
        let piece = &event["choices"][0];
        if !piece.is_object() {
            return Progress::Unfinished;
        }
        let choices = list_in(&mut body["choices"]);
        choices.resize(1, json!({ "message": {} }));
        let message = &mut choices[0]["message"];
        let delta = piece.get("delta").unwrap_or(&piece["message"]);
        append(&mut message["content"], &text_in(&delta["content"]).into());
        for field in REASONING_TEXTS.into_iter().chain(["refusal"]) {
            append(&mut message[field], &delta[field]);
        }
        for detail in items(&delta["reasoning_details"]) {
            absorb_detail(list_in(&mut message["reasoning_details"]), detail);
        }
        for call in items(&delta["tool_calls"]) {
            absorb_call(list_in(&mut message["tool_calls"]), call);
        }
        let reason = nonempty(&piece["finish_reason"]);
        update(&mut choices[0]["finish_reason"], &reason.into());
        Progress::finished_if(reason.is_some())
    }

    fn read(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        let reason = choice["finish_reason"].as_str().unwrap_or_default();
        if reason == "error" || !message.is_object() && reason != "content_filter" {
            return None;
        }
        let extras = Vec::from_iter(items(&message["tool_calls"]).map(|it| &it["extra_content"]));
        let details = &message["reasoning_details"];
        Some(Reply {
            text: text_in(&message["content"]) + message["refusal"].as_str().unwrap_or_default(),
            tool_calls: function_calls(message),
            truncated: CUT_OFF.contains(&reason),
            echo: json!({
                "reasoning_details": details,
                "reasoning_content": message["reasoning_content"],
                // OpenRouter repeats the details' text here.
                "reasoning": message.get("reasoning").filter(|_| details[0].is_null()),
                // Google's compatible address puts thought signatures here.
                "extra_content": extras,
            }),
            ..Reply::default()
        })
    }

    fn usage(&self, body: &Value) -> Usage {
        let counts = &body["usage"];
        let input_tokens = count(&counts["prompt_tokens"]);
        // Some servers count reasoning in the total alone.
        let rest = count(&counts["total_tokens"]).saturating_sub(input_tokens);
        Usage {
            input_tokens,
            cached_tokens: count(&counts["prompt_tokens_details"]["cached_tokens"]),
            cache_write_tokens: count(&counts["prompt_tokens_details"]["cache_write_tokens"]),
            output_tokens: count(&counts["completion_tokens"]).max(rest),
            ..Usage::default()
        }
    }
}

fn assistant(reply: &Reply, echo: &Value) -> Value {
    let mut turn = json!({ "role": "assistant", "content": reply.text });
    for field in REASONING_TEXTS.into_iter().chain(["reasoning_details"]) {
        if let Some(reasoning) = echo.get(field) {
            turn[field] = reasoning.clone();
        }
    }
    for (index, call) in reply.tool_calls.iter().enumerate() {
        let arguments = sendable_arguments(call).to_string();
        let function = json!({ "name": sendable_name(call), "arguments": arguments });
        let mut call = json!({ "type": "function", "id": call.id, "function": function });
        if let Some(extra) = echo["extra_content"].get(index).filter(|it| !it.is_null()) {
            call["extra_content"] = extra.clone();
        }
        list_in(&mut turn["tool_calls"]).push(call);
    }
    turn
}

/// Pieces of a call share an index. Some servers number every call alike, or none, and then
/// only a named piece with another id starts the next.
fn absorb_call(calls: &mut Vec<Value>, piece: &Value) {
    let (id, name) = (nonempty(&piece["id"]), nonempty(&piece["function"]["name"]));
    let begun =
        calls.iter().rposition(|it| piece["index"].is_null() || it["index"] == piece["index"]);
    let is_another = |at: &usize| {
        let call = &calls[*at];
        let has_other_id = id.zip(nonempty(&call["id"])).is_some_and(|(new, old)| new != old);
        name.is_some() && (has_other_id || id.is_none() && piece["index"].is_null())
    };
    let at = begun.filter(|at| !is_another(at)).unwrap_or_else(|| {
        calls.push(json!({ "index": piece["index"] }));
        calls.len() - 1
    });
    let call = &mut calls[at];
    if call["id"].is_null() {
        call["id"] = id.into();
    }
    update(&mut call["extra_content"], &piece["extra_content"]);
    // Some servers repeat the name in every piece.
    if call["function"]["name"].as_str() != name {
        append(&mut call["function"]["name"], &name.into());
    }
    append(&mut call["function"]["arguments"], &piece["function"]["arguments"]);
}

/// A signature holds for a block's whole text, so the pieces must be joined before they go back.
fn absorb_detail(details: &mut Vec<Value>, piece: &Value) {
    let field = match piece["type"].as_str() {
        Some("reasoning.text") => "text",
        Some("reasoning.summary") => "summary",
        _ => return details.push(piece.clone()),
    };
    let is_open = |it: &&mut Value| {
        it["type"] == piece["type"]
            && it["index"] == piece["index"]
            && nonempty(&it["signature"]).is_none()
    };
    let Some(detail) = details.last_mut().filter(is_open) else {
        return details.push(piece.clone());
    };
    let mut text = detail[field].take();
    append(&mut text, &piece[field]);
    update(detail, piece);
    detail[field] = text;
}
