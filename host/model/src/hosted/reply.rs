//! Makes a reply, or the count of a failed attempt, from what a server sent.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::api::{Api, gemini};
use super::json::size;
use crate::{Reply, Request, ToolCall, Usage};

/// `bodies` has one for each request that the reply took. `None` if they are no reply in this API.
pub fn read(api: Api, bodies: &[Value], request: &Request) -> Option<Reply> {
    let dialect = api.dialect();
    let mut reply = match bodies {
        [body] => dialect.read(body)?,
        // Only Gemini continues a reply, and its replies have the shape of its events.
        _ => {
            let mut whole = Value::Null;
            for body in bodies {
                dialect.absorb(&mut whole, body);
            }
            dialect.read(&whole)?
        }
    };
    bodies.iter().for_each(|body| reply.usage += dialect.usage(body));
    // It is needed only between tool calls, and is often larger than the reply.
    let kept = reply.echo.as_object().into_iter().flatten().filter(|(_, value)| {
        let empty = value.as_array().map_or(value.is_null(), |it| it.iter().all(Value::is_null));
        !empty && !request.tools.is_empty()
    });
    let kept: Map<_, _> = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    reply.echo = if kept.is_empty() { Value::Null } else { json!({ api.name(): kept }) };
    super::binding::stamp(&mut reply, request);
    Some(complete(api, reply, request))
}

/// A reply for a tool call that the server could not parse, and so reported as an error.
pub fn unparsed_call(api: Api, written: &str, request: &Request) -> Reply {
    let reply = Reply { tool_calls: vec![ToolCall::malformed(written)], ..Reply::default() };
    complete(api, reply, request)
}

/// What a reply that broke off will be billed at. A stream's counts mostly come at its end.
pub fn lost(api: Api, bodies: &[Value], request: &Request) -> Usage {
    let mut total = Usage::default();
    for body in bodies.iter().filter(|it| !it.is_null()) {
        let (counted, guessed) = (api.dialect().usage(body), guess(request, size(body)));
        total += Usage {
            input_tokens: if counted.input_tokens > 0 { counted } else { guessed }.input_tokens,
            output_tokens: counted.output_tokens.max(guessed.output_tokens),
            estimated: true,
            ..counted
        };
    }
    total
}

/// Fills in the ids and counts that the server left out.
fn complete(api: Api, mut reply: Reply, request: &Request) -> Reply {
    let mut ids = HashSet::new();
    for (index, call) in reply.tool_calls.iter_mut().enumerate() {
        if call.id.is_empty() || ids.contains(&call.id) {
            call.id = match api {
                Api::Gemini => format!("{}{}#{index}", gemini::OWN_ID, call.name),
                _ => format!("call_{}_{index}", request.messages.len()),
            };
        }
        while !ids.insert(call.id.clone()) {
            call.id.push('_');
        }
    }
    if reply.usage.tokens() == 0 {
        let calls = reply.tool_calls.iter().map(|call| call.arguments.to_string().len());
        reply.usage = guess(request, reply.text.len() + calls.sum::<usize>());
    }
    reply
}

fn guess(request: &Request, received: usize) -> Usage {
    let sent = json!([request.system, request.messages, request.tools]).to_string().len();
    Usage::guess(sent, received)
}
