//! Ollama's own API.

use serde_json::{Value, json};

use super::parts::{chat_body, function_calls, is_among, sendable_arguments, text_in, tool_of};
use super::{Dialect, Progress, Prompt};
use crate::hosted::json::{append, count, items, list_in, update};
use crate::hosted::options::{Options, rename};
use crate::{Message, Reply, Usage};

const COUNTS: [&str; 3] = ["prompt_eval_count", "prompt_eval_cached_count", "eval_count"];

pub struct Ollama;

impl Dialect for Ollama {
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String> {
        // By default it drops the start of a long prompt without a word.
        let mut fields =
            json!({ "model": model, "stream": true, "truncate": false, "shift": false });
        let mut sampling = options.sampling.clone();
        rename(&mut sampling, "max_tokens", "num_predict");
        if !sampling.is_empty() {
            fields["options"] = sampling.into();
        }
        if let Some(effort) = options.effort.as_deref() {
            fields["think"] = match effort {
                "none" => false.into(),
                "minimal" => "low".into(),
                "xhigh" => "max".into(),
                level => level.into(),
            };
        }
        Ok(fields)
    }

    fn write(&self, prompt: &Prompt<'_>) -> Value {
        let messages = &prompt.request.messages;
        let turns = messages.iter().enumerate().map(|(at, message)| match message {
            Message::User { text } => json!({ "role": "user", "content": text }),
            Message::Assistant(reply) => assistant(reply, prompt.echo(reply)),
            Message::Tool { call, text } => {
                json!({ "role": "tool", "tool_name": tool_of(&messages[..at], call), "content": text })
            }
        });
        chat_body(prompt.request, turns)
    }

    fn absorb(&self, body: &mut Value, event: &Value) -> Progress {
        let piece = &event["message"];
        if piece.is_object() {
            let message = &mut body["message"];
            for field in ["content", "thinking"] {
                append(&mut message[field], &piece[field]);
            }
            list_in(&mut message["tool_calls"]).extend(items(&piece["tool_calls"]).cloned());
        }
        for field in COUNTS.into_iter().chain(["done_reason"]) {
            update(&mut body[field], &event[field]);
        }
        if event["done"] == true { Progress::Closed } else { Progress::Unfinished }
    }

    fn read(&self, body: &Value) -> Option<Reply> {
        let message = body.get("message").filter(|message| message.is_object())?;
        Some(Reply {
            text: text_in(&message["content"]),
            tool_calls: function_calls(message),
            truncated: body["done"] == false || !is_among(&body["done_reason"], &["stop"]),
            echo: json!({ "thinking": message["thinking"] }),
            ..Reply::default()
        })
    }

    fn usage(&self, body: &Value) -> Usage {
        let [input_tokens, cached_tokens, output_tokens] = COUNTS.map(|name| count(&body[name]));
        Usage { input_tokens, cached_tokens, output_tokens, ..Usage::default() }
    }
}

fn assistant(reply: &Reply, echo: &Value) -> Value {
    let mut turn = json!({ "role": "assistant", "content": reply.text });
    for call in &reply.tool_calls {
        let function = json!({ "name": call.name, "arguments": sendable_arguments(call) });
        list_in(&mut turn["tool_calls"]).push(json!({ "function": function }));
    }
    if let Some(thinking) = echo.get("thinking") {
        turn["thinking"] = thinking.clone();
    }
    turn
}
