//! Anthropic's Messages API.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::parts::{Blocks, is_among, push_result, said, sendable_arguments, text_in};
use super::{Dialect, Progress, Prompt};
use crate::hosted::json::{append, count, items, list_in, nonempty, update};
use crate::hosted::options::{Options, rename};
use crate::{Message, Reply, Request, Tool, Usage};

const BLOCKS: Blocks =
    Blocks { text: "text", call: "tool_use", call_fields: ["id", "name", "input"] };
/// The API demands a limit. Every model since Claude 3.7 allows this one.
const MAX_TOKENS: u64 = 32_000;
/// What a thinking budget must leave for the answer, where the limit is ours to choose.
const ANSWER_TOKENS: u64 = 8_000;

pub struct Anthropic;

impl Dialect for Anthropic {
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String> {
        let mut fields = options.sampling.clone();
        rename(&mut fields, "stop", "stop_sequences");
        if fields.get("temperature").and_then(Value::as_f64) > Some(1.0) {
            return Err("temperature must be a number from 0 to 1".into());
        }
        let effort = options.effort.as_deref();
        let budget = effort.and_then(|it| set_effort(&mut fields, model, it)).or(options.budget);
        let limit = fields.get("max_tokens").and_then(Value::as_u64);
        let thinking = match budget {
            None => None,
            Some(budget) if limit.is_some_and(|limit| limit <= budget) => {
                return Err(format!(
                    "max_tokens must be above thinking_budget, which counts towards it and is {budget}"
                ));
            }
            Some(0) => Some(json!({ "type": "disabled" })),
            Some(..1024) => return Err("thinking_budget must be 0, or at least 1024".into()),
            Some(budget) => Some(json!({ "type": "enabled", "budget_tokens": budget })),
        };
        fields.extend(thinking.map(|it| ("thinking".into(), it)));
        fields.entry("max_tokens").or_insert(Value::from(match version(model) {
            Some((3, 0)) => 4096,
            Some((3, 5)) => 8192,
            _ => MAX_TOKENS.max(budget.unwrap_or(0) + ANSWER_TOKENS),
        }));
        fields.extend([("model".into(), model.into()), ("stream".into(), true.into())]);
        Ok(fields.into())
    }

    fn write(&self, prompt: &Prompt<'_>) -> Value {
        let Request { system, messages, tools, .. } = prompt.request;
        let mut turns = Vec::new();
        for (at, message) in messages.iter().enumerate() {
            let marked = |mut block: Value| {
                if prompt.breakpoints.contains(&at) {
                    block["cache_control"] = json!({ "type": "ephemeral" });
                }
                block
            };
            match message {
                Message::User { text } if tools.is_empty() => {
                    turns.push(json!({ "role": "user", "content": text }));
                }
                Message::User { text } => {
                    let block = marked(json!({ "type": "text", "text": text }));
                    turns.push(json!({ "role": "user", "content": [block] }));
                }
                Message::Assistant(reply) => turns.extend(assistant(reply, prompt.echo(reply))),
                Message::Tool { call, text } => {
                    let block =
                        json!({ "type": "tool_result", "tool_use_id": call, "content": text });
                    push_result(&mut turns, &messages[..at], "content", marked(block));
                }
            }
        }
        let mut body = json!({ "messages": turns });
        if let Some(system) = system {
            body["system"] = system.as_str().into();
        }
        for Tool { name, description, parameters } in tools {
            let tool =
                json!({ "name": name, "description": description, "input_schema": parameters });
            list_in(&mut body["tools"]).push(tool);
        }
        body
    }

    fn absorb(&self, body: &mut Value, event: &Value) -> Progress {
        let delta = &event["delta"];
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => *body = json!({ "content": [], "usage": event["message"]["usage"] }),
            "content_block_start" => {
                list_in(&mut body["content"]).push(event["content_block"].clone());
            }
            "content_block_delta" => {
                let block = list_in(&mut body["content"]).get_mut(count(&event["index"]) as usize);
                if let Some(block) = block.filter(|it| it.is_object()) {
                    absorb_delta(block, delta);
                }
            }
            "message_delta" => {
                update(&mut body["usage"], &event["usage"]);
                update(&mut body["stop_reason"], &delta["stop_reason"]);
                return Progress::finished_if(delta["stop_reason"].is_string());
            }
            "message_stop" => return Progress::Closed,
            _ => {}
        }
        Progress::Unfinished
    }

    fn read(&self, body: &Value) -> Option<Reply> {
        let blocks = body.get("content").filter(|it| it.is_array())?;
        let has_thought =
            items(blocks).any(|it| it["type"] == "thinking" || it["type"] == "redacted_thinking");
        Some(Reply {
            text: text_in(blocks),
            tool_calls: BLOCKS.calls(blocks),
            truncated: !is_among(&body["stop_reason"], &["end_turn", "tool_use", "stop_sequence"]),
            echo: json!({ "thinking": has_thought.then(|| BLOCKS.to_keep(blocks)) }),
            ..Reply::default()
        })
    }

    fn usage(&self, body: &Value) -> Usage {
        let [uncached, cached_tokens, cache_write_tokens, output_tokens] = [
            "input_tokens",
            "cache_read_input_tokens",
            "cache_creation_input_tokens",
            "output_tokens",
        ]
        .map(|name| count(&body["usage"][name]));
        let input_tokens =
            uncached.saturating_add(cached_tokens).saturating_add(cache_write_tokens);
        Usage { input_tokens, cached_tokens, cache_write_tokens, output_tokens, ..Usage::default() }
    }
}

/// The API refuses an empty turn, and does not mind a missing one.
fn assistant(reply: &Reply, echo: &Value) -> Option<Value> {
    let text = said(reply).map(|text| json!({ "type": BLOCKS.text, "text": text }));
    let calls = reply.tool_calls.iter().map(|call| {
        let input = sendable_arguments(call);
        json!({ "type": BLOCKS.call, "id": call.id, "name": call.name, "input": input })
    });
    let content = BLOCKS.restored(&echo["thinking"], text, calls);
    (!content.is_empty()).then(|| json!({ "role": "assistant", "content": content }))
}

fn absorb_delta(block: &mut Value, delta: &Value) {
    let fields = [
        ("text", "text"),
        ("thinking", "thinking"),
        ("signature", "signature"),
        ("input", "partial_json"),
    ];
    for (field, piece) in fields {
        if nonempty(&delta[piece]).is_some() {
            append(&mut block[field], &delta[piece]);
        }
    }
}

/// Asks for the nearest level that the model has, or else returns the budget that stands for it.
fn set_effort(fields: &mut Map<String, Value>, model: &str, effort: &str) -> Option<u64> {
    let version = version(model);
    let always_thinks = model.contains("fable") || model.contains("mythos");
    let is_adaptive = always_thinks || version >= Some((4, 6));
    let has_levels = is_adaptive || model.contains("opus-4-5");
    let level = match effort {
        "none" if !always_thinks => return Some(0),
        "minimal" | "low" if !has_levels => return Some(1_024),
        "medium" if !has_levels => return Some(8_000),
        _ if !has_levels => return Some(24_000),
        "none" | "minimal" => "low",
        "xhigh" | "max" if !is_adaptive => "high",
        "xhigh" if version == Some((4, 6)) => "high",
        level => level,
    };
    fields.insert("output_config".into(), json!({ "effort": level }));
    fields.extend(is_adaptive.then(|| ("thinking".into(), json!({ "type": "adaptive" }))));
    None
}

/// As in `claude-3-5-haiku`, `claude-opus-4-20250514` and `claude-opus-5-6`.
fn version(model: &str) -> Option<(u32, u32)> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d\d?)\b)?").expect("the pattern is valid")
    });
    let found = VERSION.captures(model)?;
    Some((found[1].parse().ok()?, found.get(2).map_or(Some(0), |it| it.as_str().parse().ok())?))
}
