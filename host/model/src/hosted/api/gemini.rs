//! Google's `generateContent` API, which Vertex speaks too.

use serde_json::{Value, json};

use super::parts::{call, is_among, push_result, said, sendable_arguments, text_in, tool_of};
use super::{Dialect, Progress, Prompt};
use crate::hosted::json::{append, count, items, list_in, nonempty, update};
use crate::hosted::options::{Options, rename};
use crate::{Message, Reply, Request, Tool, ToolCall, Usage};

/// Begins the ids that we give to calls without one. They are not sent.
pub const OWN_ID: &str = "call#";
/// Google's documented stand-in for the signature of a call that has none.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";
const SIGNATURE: &str = "thoughtSignature";

pub struct Gemini;

impl Dialect for Gemini {
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String> {
        let mut config = options.sampling.clone();
        for (ours, theirs) in [
            ("top_p", "topP"),
            ("top_k", "topK"),
            ("max_tokens", "maxOutputTokens"),
            ("stop", "stopSequences"),
            ("frequency_penalty", "frequencyPenalty"),
            ("presence_penalty", "presencePenalty"),
        ] {
            rename(&mut config, ours, theirs);
        }
        let tokens = |budget: u64| Some(json!({ "thinkingBudget": budget }));
        let thinking = match options.effort.as_deref() {
            None => options.budget.and_then(tokens),
            Some("none") => tokens(0),
            Some("max") => return Err("its highest reasoning_effort is xhigh".into()),
            Some(level) if !is_gemini_2(model) => {
                Some(json!({ "thinkingLevel": level.to_uppercase() }))
            }
            // These are the budgets that Google equates the levels with.
            Some("high" | "xhigh") => tokens(24_576),
            Some("medium") => tokens(8_192),
            Some(_) => tokens(1_024),
        };
        config.extend(thinking.map(|it| ("thinkingConfig".into(), it)));
        Ok(if config.is_empty() { json!({}) } else { json!({ "generationConfig": config }) })
    }

    fn write(&self, prompt: &Prompt<'_>) -> Value {
        let Request { system, messages, tools, .. } = prompt.request;
        let mut turns = Vec::new();
        for (at, message) in messages.iter().enumerate() {
            match message {
                Message::User { text } => {
                    turns.push(json!({ "role": "user", "parts": [{ "text": text }] }));
                }
                Message::Assistant(reply) => turns.extend(model_turn(reply, prompt)),
                Message::Tool { call, text } => {
                    let name = tool_of(&messages[..at], call);
                    let result =
                        with_id(call, json!({ "name": name, "response": { "output": text } }));
                    let part = json!({ "functionResponse": result });
                    push_result(&mut turns, &messages[..at], "parts", part);
                }
            }
        }
        let mut body = json!({ "contents": turns });
        if let Some(system) = system {
            body["systemInstruction"] = json!({ "parts": [{ "text": system }] });
        }
        if !tools.is_empty() {
            let declared = tools.iter().map(|Tool { name, description, parameters }| {
                json!({ "name": name, "description": description, "parametersJsonSchema": parameters })
            });
            body["tools"] = json!([{ "functionDeclarations": Vec::from_iter(declared) }]);
        }
        body
    }

    fn absorb(&self, body: &mut Value, event: &Value) -> Progress {
        for field in ["usageMetadata", "promptFeedback"] {
            update(&mut body[field], &event[field]);
        }
        let piece = &event["candidates"][0];
        if piece.is_object() {
            let candidates = list_in(&mut body["candidates"]);
            candidates.resize(1, json!({}));
            for field in ["finishReason", "finishMessage", "continuationToken"] {
                update(&mut candidates[0][field], &piece[field]);
            }
            for part in items(&piece["content"]["parts"]) {
                absorb_part(list_in(&mut candidates[0]["content"]["parts"]), part);
            }
        }
        Progress::finished_if(nonempty(&piece["finishReason"]).is_some() || is_blocked(event))
    }

    fn read(&self, body: &Value) -> Option<Reply> {
        let (candidate, blocked) = (&body["candidates"][0], is_blocked(body));
        if !candidate.is_object() && !blocked {
            return None;
        }
        let parts = &candidate["content"]["parts"];
        let (calls, others): (Vec<_>, Vec<_>) =
            items(parts).partition(|part| part["functionCall"].is_object());
        let functions = calls.iter().map(|part| &part["functionCall"]);
        let mut tool_calls =
            Vec::from_iter(functions.map(|it| call(&it["id"], &it["name"], &it["args"])));
        let reason = &candidate["finishReason"];
        let unparsed = reason == "MALFORMED_FUNCTION_CALL" || reason == "UNEXPECTED_TOOL_CALL";
        if unparsed {
            let written = candidate["finishMessage"].as_str().unwrap_or_default();
            tool_calls.push(ToolCall::malformed(written));
        }
        Some(Reply {
            text: text_in(parts),
            tool_calls,
            truncated: blocked || !unparsed && !is_among(reason, &["STOP"]),
            echo: json!({
                "text_signature": others.iter().find_map(|part| part.get(SIGNATURE)),
                "call_signatures": Vec::from_iter(calls.iter().map(|it| &it[SIGNATURE])),
            }),
            ..Reply::default()
        })
    }

    fn usage(&self, body: &Value) -> Usage {
        let of = |name: &str| count(&body["usageMetadata"][name]);
        Usage {
            input_tokens: of("promptTokenCount"),
            cached_tokens: of("cachedContentTokenCount"),
            output_tokens: of("candidatesTokenCount").saturating_add(of("thoughtsTokenCount")),
            ..Usage::default()
        }
    }
}

/// Turns a request into the one for the rest of its reply, if that stopped to be continued.
pub fn ask_for_rest(request: &mut Value, reply: &Value) -> bool {
    let candidate = &reply["candidates"][0];
    let token = &candidate["continuationToken"];
    // The same token again would only repeat the last part.
    let goes_on = candidate["finishReason"] == "CONTINUATION"
        && nonempty(token).is_some()
        && request["continuationToken"] != *token;
    if goes_on {
        request["continuationToken"] = token.clone();
    }
    goes_on
}

/// Gemini 2 has no thinking levels, and demands no signatures.
fn is_gemini_2(model: &str) -> bool {
    model.contains("gemini-2")
}

fn is_blocked(body: &Value) -> bool {
    body["promptFeedback"]["blockReason"].is_string()
}

/// The API refuses an empty turn, and does not mind a missing one.
fn model_turn(reply: &Reply, prompt: &Prompt<'_>) -> Option<Value> {
    let echo = prompt.echo(reply);
    let signed = |mut part: Value, signature: Option<&str>| {
        if let Some(signature) = signature {
            part[SIGNATURE] = signature.into();
        }
        part
    };
    let text =
        said(reply).map(|it| signed(json!({ "text": it }), nonempty(&echo["text_signature"])));
    let calls = reply.tool_calls.iter().enumerate().map(|(index, call)| {
        let function =
            with_id(&call.id, json!({ "name": call.name, "args": sendable_arguments(call) }));
        // A turn's first call must be signed, and a malformed one never is.
        let stand_in = (index == 0 && !is_gemini_2(prompt.model)).then_some(NO_SIGNATURE);
        let signature = nonempty(&echo["call_signatures"][index]).or(stand_in);
        signed(json!({ "functionCall": function }), signature)
    });
    let parts = Vec::from_iter(text.into_iter().chain(calls));
    (!parts.is_empty()).then(|| json!({ "role": "model", "parts": parts }))
}

fn with_id(id: &str, mut function: Value) -> Value {
    if !id.starts_with(OWN_ID) {
        function["id"] = id.into();
    }
    function
}

/// Text comes in many parts, and its signature in the last.
fn absorb_part(parts: &mut Vec<Value>, piece: &Value) {
    let goes_on = |part: &&mut Value| {
        part["text"].is_string()
            && piece["text"].is_string()
            && part["thought"] == piece["thought"]
            && part[SIGNATURE].is_null()
    };
    match parts.last_mut().filter(goes_on) {
        Some(part) => {
            append(&mut part["text"], &piece["text"]);
            if let Some(signature) = piece.get(SIGNATURE) {
                part[SIGNATURE] = signature.clone();
            }
        }
        None => parts.push(piece.clone()),
    }
}
