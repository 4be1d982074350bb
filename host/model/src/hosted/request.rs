//! A request in genai's terms.

use genai::chat::{self, ChatMessage, ChatRequest, ChatRole, ContentPart, ToolResponse};
use serde_json::{Value, json};

use crate::Provider::{self, Anthropic, Gemini, Ollama, OpenAi, OpenRouter};
use crate::{Message, Reply, Request, Tool, ToolCall};

pub fn chat_request(api: Provider, request: &Request) -> ChatRequest {
    let mut messages: Vec<ChatMessage> = Vec::new();
    for message in &request.messages {
        match message {
            Message::User { text } => messages.push(ChatMessage::user(text.as_str())),
            Message::Assistant(reply) => {
                let parts = parts(api, reply);
                // These two refuse an empty turn, and do not mind a missing one.
                if !(parts.is_empty() && matches!(api, Anthropic | Gemini)) {
                    messages.push(ChatMessage::assistant(parts));
                }
            }
            Message::Tool { call, text } => {
                let result = ToolResponse::new(call, text);
                match messages.last_mut() {
                    Some(last) if api == Anthropic && last.role == ChatRole::Tool => {
                        last.content.push(result);
                    }
                    _ => messages.push(result.into()),
                }
            }
        }
    }
    let tools = request.tools.iter().map(|Tool { name, description, parameters }| {
        chat::Tool::new(name.as_str()).with_description(description).with_schema(parameters.clone())
    });
    let mut chat = ChatRequest::new(messages);
    chat.system = request.system.clone();
    chat.tools = (!request.tools.is_empty()).then(|| tools.collect());
    chat
}

/// An earlier reply, with what [`super::reply`] kept of it for this API.
fn parts(api: Provider, reply: &Reply) -> Vec<ContentPart> {
    let echo = &reply.echo[api.to_string()];
    let blocks = |name: &str| {
        let blocks = echo[name].as_array().cloned().unwrap_or_default();
        blocks.into_iter().map(|block| ContentPart::from_custom(block, None))
    };
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let mut parts = Vec::new();
    if !reply.text.trim().is_empty() {
        parts.extend(text(&echo["text_signature"]).map(ContentPart::ThoughtSignature));
        parts.push(ContentPart::Text(reply.text.clone()));
    }
    for (index, call) in reply.tool_calls.iter().enumerate() {
        let thought_signatures = text(&echo["call_signatures"][index]).map(|it| vec![it]);
        let (call_id, fn_name) = (call.id.clone(), sendable_name(api, &call.name));
        let fn_arguments = sendable_arguments(call);
        parts.push(chat::ToolCall { call_id, fn_name, fn_arguments, thought_signatures }.into());
    }
    match api {
        // genai moves them to the front. A turn may not end with one.
        Anthropic if !parts.is_empty() => parts.extend(blocks("thinking")),
        OpenAi | OpenRouter => {
            parts.extend(blocks("reasoning_details"));
            parts.extend(text(&echo["reasoning_content"]).map(ContentPart::ReasoningContent));
        }
        Anthropic | Gemini | Ollama => {}
    }
    parts
}

/// Servers refuse a history whose arguments are no object, even if their model wrote it.
pub fn sendable_arguments(ToolCall { arguments, .. }: &ToolCall) -> Value {
    match arguments {
        Value::Object(_) => arguments.clone(),
        _ => json!({ "malformed_arguments": arguments }),
    }
}

/// OpenAI refuses a history with a name such as `multi_tool_use.parallel`, which models make up.
fn sendable_name(api: Provider, name: &str) -> String {
    let is_refused = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    if matches!(api, OpenAi | OpenRouter) { name.replace(is_refused, "_") } else { name.into() }
}
