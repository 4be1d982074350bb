//! OpenAI's Responses API. Nothing is stored there, so each request holds the whole conversation.

use serde_json::{Value, json};

use super::parts::{Blocks, is_among, said, sendable_arguments, sendable_name, text_in};
use super::{Dialect, Progress, Prompt};
use crate::hosted::caching;
use crate::hosted::json::{append, count, items, list_in, remove};
use crate::hosted::options::{Options, rename};
use crate::{Message, Reply, Request, Tool, Usage};

const ITEMS: Blocks = Blocks {
    text: "message",
    call: "function_call",
    call_fields: ["call_id", "name", "arguments"],
};
/// Holds the pieces of an item until it arrives whole, so that they count towards the limits.
const PIECES: &str = "pieces";

pub struct Responses;

impl Dialect for Responses {
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String> {
        let mut fields = options.sampling.clone();
        rename(&mut fields, "max_tokens", "max_output_tokens");
        let mut fields = Value::from(fields);
        if let Some(effort) = &options.effort {
            fields["reasoning"] = json!({ "effort": effort });
        }
        fields["model"] = model.into();
        fields["stream"] = true.into();
        fields["store"] = false.into();
        Ok(fields)
    }

    fn write(&self, prompt: &Prompt<'_>) -> Value {
        let request @ Request { system, messages, tools, .. } = prompt.request;
        // OpenAI sets a breakpoint after the last message, which serves unless that is a note.
        let marks = if caching::may_end_with_note(request) { &prompt.breakpoints[..] } else { &[] };
        let content = |at, text: &str| match marks.contains(&at) {
            true => json!([{
                "type": "input_text", "text": text,
                "prompt_cache_breakpoint": { "mode": "explicit" },
            }]),
            false => text.into(),
        };
        let input = messages.iter().enumerate().flat_map(|(at, message)| match message {
            Message::User { text } => vec![json!({ "role": "user", "content": content(at, text) })],
            Message::Assistant(reply) => output(reply, prompt.echo(reply)),
            Message::Tool { call, text } => vec![json!({
                "type": "function_call_output", "call_id": call, "output": content(at, text),
            })],
        });
        let mut body = json!({ "input": Vec::from_iter(input) });
        if let Some(system) = system {
            body["instructions"] = system.as_str().into();
        }
        if !tools.is_empty() {
            // Left to itself, the API makes schemas strict, and so every argument required.
            let declare = |Tool { name, description, parameters }: &Tool| {
                json!({
                    "type": "function", "name": name, "description": description,
                    "parameters": parameters, "strict": false,
                })
            };
            body["tools"] = tools.iter().map(declare).collect();
            body["include"] = json!(["reasoning.encrypted_content"]);
            body["prompt_cache_key"] = caching::key(request).into();
        }
        body
    }

    fn absorb(&self, body: &mut Value, event: &Value) -> Progress {
        match event["type"].as_str().unwrap_or_default() {
            "response.completed" | "response.incomplete" | "response.failed" => {
                let streamed = std::mem::take(list_in(&mut body["output"]));
                let response = event["response"].as_object().cloned().unwrap_or_default();
                *body = response.into();
                // Some gateways do not repeat the items here.
                if body["output"][0].is_null() {
                    body["output"] = streamed.into();
                }
                return Progress::Closed;
            }
            "response.output_item.added" => body[PIECES] = "".into(),
            "response.output_item.done" => {
                remove(body, PIECES);
                list_in(&mut body["output"]).push(event["item"].clone());
            }
            kind if kind.ends_with(".delta") => append(&mut body[PIECES], &event["delta"]),
            _ => {}
        }
        Progress::Unfinished
    }

    fn read(&self, body: &Value) -> Option<Reply> {
        let output = body.get("output").filter(|it| it.is_array() && body["status"] != "failed")?;
        let words = |message: &Value| {
            let refusals = items(&message["content"]).filter_map(|it| it["refusal"].as_str());
            text_in(&message["content"]) + &String::from_iter(refusals)
        };
        let texts = items(output).filter(|it| it["type"] == ITEMS.text).map(words);
        // An item that holds only its id refers to stored reasoning, and none was stored.
        let is_reference = |it: &Value| {
            it["type"] == "reasoning"
                && it["encrypted_content"].is_null()
                && it["content"][0].is_null()
        };
        let kept = (!items(output).any(is_reference)).then(|| ITEMS.to_keep(output));
        Some(Reply {
            text: Vec::from_iter(texts).join("\n\n"),
            tool_calls: ITEMS.calls(output),
            truncated: !is_among(&body["status"], &["completed"]),
            echo: json!({ "output": kept }),
            ..Reply::default()
        })
    }

    fn usage(&self, body: &Value) -> Usage {
        let counts = &body["usage"];
        Usage {
            input_tokens: count(&counts["input_tokens"]),
            cached_tokens: count(&counts["input_tokens_details"]["cached_tokens"]),
            cache_write_tokens: count(&counts["input_tokens_details"]["cache_write_tokens"]),
            output_tokens: count(&counts["output_tokens"]),
            ..Usage::default()
        }
    }
}

fn output(reply: &Reply, echo: &Value) -> Vec<Value> {
    let text =
        said(reply).map(|it| json!({ "type": ITEMS.text, "role": "assistant", "content": it }));
    let calls = reply.tool_calls.iter().map(|call| {
        json!({
            "type": ITEMS.call, "call_id": call.id, "name": sendable_name(call),
            "arguments": sendable_arguments(call).to_string(),
        })
    });
    ITEMS.restored(&echo["output"], text, calls)
}
