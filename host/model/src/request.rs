//! What is sent and what comes back. Runs store these types as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Usage;

/// The deepest nesting of a tool's arguments. Runs add levels, and serde_json reads only 128.
const MAX_DEPTH: usize = 64;

/// One call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Names the call within its run, alike each time the run gets there. Never sent.
    pub key: String,
    /// The kind of call, such as `critic`. Never sent.
    pub purpose: String,
    /// The system prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// What the model may call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
}

impl Request {
    /// A call with one prompt and no tools.
    pub fn new(key: impl Into<String>, purpose: &str, prompt: impl Into<String>) -> Self {
        let messages = vec![Message::User { text: prompt.into() }];
        Self { key: key.into(), purpose: purpose.into(), system: None, messages, tools: vec![] }
    }
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "kebab-case")]
pub enum Message {
    /// Our side's words.
    User {
        /// The words.
        text: String,
    },
    /// An earlier reply, as it came.
    Assistant(Reply),
    /// What a tool call gave.
    Tool {
        /// The [`ToolCall::id`] that this answers.
        call: String,
        /// The output, or the error.
        text: String,
    },
}

/// A function that the model may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// When and how to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

/// The model's request to call a [`Tool`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Unique within the reply.
    pub id: String,
    /// Not always the name of a tool that was offered.
    pub name: String,
    /// An object, unless the model wrote something else: then that text, as a string.
    pub arguments: Value,
}

impl ToolCall {
    /// The name of a call that is too broken to show one.
    pub(crate) const UNNAMED: &str = "unknown";

    /// A call that the server could not parse.
    pub(crate) fn malformed(written: &str) -> Self {
        Self { id: String::new(), name: Self::UNNAMED.into(), arguments: written.into() }
    }

    /// Models write arguments as JSON, as JSON within a string, or not at all.
    pub(crate) fn arguments_from(written: &Value) -> Value {
        let arguments = match written {
            Value::Object(_) => written.clone(),
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            Value::String(text) => {
                serde_json::from_str(text).map_or_else(|_| written.clone(), Value::Object)
            }
            other => other.to_string().into(),
        };
        if depth(&arguments) > MAX_DEPTH { arguments.to_string().into() } else { arguments }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// What the model said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// Unedited, and empty if there was none. See [`Reply::answer`].
    pub text: String,
    /// In the model's order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// Whether the provider ended the reply before the model did.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// What this call took.
    #[serde(default)]
    pub usage: Usage,
    /// What the provider wants back in later turns, such as signed reasoning, under its name.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub echo: Value,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_too_deep_to_be_read_back_from_a_run_become_text() {
        let nested =
            |levels| json!({"path": (0..levels).fold(json!(0), |inner, _| json!([inner]))});
        assert_eq!(ToolCall::arguments_from(&nested(10)), nested(10));
        assert_eq!(ToolCall::arguments_from(&nested(125)), nested(125).to_string());
    }
}
