//! Where a conversation's prompt is cached, for providers that cache only where they are told to.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Message, Request};

/// The messages after which to cache: where this request's lasting part ends, and where the last
/// one's did, since a provider looks only so far back. A request without tools gets none: writing
/// to a cache costs extra, and no later request would read it.
pub fn breakpoints(request: &Request) -> Vec<usize> {
    if request.tools.is_empty() {
        return Vec::new();
    }
    let messages = &request.messages;
    let is_reply = |message: &Message| matches!(message, Message::Assistant(_));
    let lasting = messages.len() - usize::from(may_end_with_note(request));
    let ends = [messages.iter().rposition(is_reply), Some(lasting)].into_iter().flatten();
    ends.filter_map(|end| messages[..end].iter().rposition(|it| !is_reply(it))).collect()
}

/// A conversation takes its note out again, so a prompt that was cached with one is never read.
pub fn may_end_with_note(request: &Request) -> bool {
    matches!(request.messages[..], [_, .., Message::User { .. }])
}

/// Alike for all of a conversation's requests, so that they reach the same cache.
pub fn key(Request { system, tools, messages, .. }: &Request) -> String {
    format!("{:.32x}", Sha256::digest(json!([system, tools, messages.first()]).to_string()))
}

/// Whether `extra_body` says how to cache, in which case our breakpoints could conflict with it.
pub fn is_set_in(extra_body: &Value) -> bool {
    ["cache_control", "prompt_cache_options"].iter().any(|field| extra_body.get(field).is_some())
}
