//! Providers' bodies with any part replaced, and conversations that change.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::complaint::Complaint;
use super::route::Route;
use super::{binding, ollama, reply, request};
use crate::Provider::{self, Anthropic, Gemini, Ollama, OpenAi, OpenRouter};
use crate::{Message, Reply, Request, Settings, Tool};

const KEY: &str = "sk-0123456789abcdef";

fn body(api: Provider) -> Value {
    let call = json!({ "id": "call_1_1", "function": { "name": "a", "arguments": "{}" } });
    let message = json!({
        "content": "Hi", "thinking": "Hm", "reasoning_details": [{}], "tool_calls": [call, call],
    });
    let used = json!({ "type": "tool_use", "id": "a", "name": "a", "input": {} });
    let part = json!({ "functionCall": { "name": "a", "args": {} }, "thoughtSignature": "s" });
    match api {
        OpenAi | OpenRouter => json!({
            "choices": [{ "message": message, "finish_reason": "stop" }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        }),
        Anthropic => json!({
            "content": [{ "type": "thinking" }, { "type": "text", "text": "Hi" }, used, used],
            "stop_reason": "tool_use", "usage": { "input_tokens": 1, "output_tokens": 1 },
        }),
        Gemini => json!({
            "candidates": [{ "content": { "parts": [{ "text": "Hi" }, part] }, "finishReason": "" }],
            "usageMetadata": { "promptTokenCount": 1, "thoughtsTokenCount": 1 },
        }),
        Ollama => json!({ "message": message, "done": true, "eval_count": 1 }),
    }
}

fn places(value: &Value, at: String) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items = value.as_array().into_iter().flatten().enumerate();
    let inner = fields.chain(items.map(|(index, it)| (index.to_string(), it)));
    let inner = Vec::from_iter(inner.flat_map(|(key, it)| places(it, format!("{at}/{key}"))));
    [inner, vec![at]].concat()
}

fn damage() -> impl Strategy<Value = Vec<(Index, Value)>> {
    let odd =
        json!([null, true, -1, 0.5, u64::MAX, "", "é\n", "1e999s", KEY, [], [null], {}, [{}]]);
    vec((any::<Index>(), select(odd.as_array().unwrap().clone())), 0..5)
}

fn damaged(mut body: Value, damage: Vec<(Index, Value)>) -> Value {
    for (place, odd) in damage {
        let place = place.get(&places(&body, String::new())).clone();
        *body.pointer_mut(&place).unwrap() = odd;
    }
    body
}

fn with_a_tool() -> Request {
    let tool = Tool { name: "a".into(), description: "A".into(), parameters: json!({}) };
    Request { tools: vec![tool], ..Request::new("key", "agent", "Hello") }
}

proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn whatever_is_read_from_a_body_can_be_counted_stored_and_sent_back(
        api in select(&[Gemini, OpenAi, Anthropic, OpenRouter, Ollama][..]), damage in damage(),
    ) {
        let (is_whole, mut asked) = (damage.is_empty(), with_a_tool());
        let Some(reply) = reply::read(api, &damaged(body(api), damage), &asked) else {
            prop_assert!(!is_whole);
            return Ok(());
        };
        prop_assert!(reply.usage.tokens() > 0);
        let ids = HashSet::<_>::from_iter(reply.tool_calls.iter().map(|call| &*call.id));
        prop_assert!(ids.len() == reply.tool_calls.len() && !ids.contains(""));
        prop_assert_eq!(&serde_json::from_value::<Reply>(json!(reply)).unwrap(), &reply);
        let calls = reply.tool_calls.len();
        asked.messages.push(Message::Assistant(reply));
        let sent = request::chat_request(api, &asked).messages;
        let sent = Vec::from_iter(sent.iter().flat_map(|it| it.content.tool_calls()));
        prop_assert!(sent.len() == calls && sent.iter().all(|it| it.fn_arguments.is_object()));
        let sent = &ollama::body(&asked, &json!({}))["messages"][1]["tool_calls"];
        prop_assert_eq!(sent.as_array().map_or(0, Vec::len), calls);
    }

    #[test]
    fn any_error_becomes_one_short_line_without_the_key(
        status in 200..600u16, damage in damage(), padding in 0..900usize,
    ) {
        let message = format!("{} {KEY}\n{}", "é".repeat(padding), "x".repeat(400));
        let body = json!({ "error": {
            "message": message, "code": 429, "metadata": { "raw": KEY },
            "details": [{ "retryDelay": "3s" }],
        } });
        let (status, body) = (StatusCode::from_u16(status).unwrap(), damaged(body, damage));
        let settings = Settings { key: Some(KEY.into()), ..Settings::default() };
        let route = Route::new(OpenAi, "m", &settings).unwrap();
        let whole = Complaint::new(status, HeaderMap::new(), body.to_string());
        for complaint in Complaint::within(&body).into_iter().chain([whole]) {
            let line = complaint.failure(&route).describe(&route.secrets());
            prop_assert!(line.chars().count() < 800 && !line.contains('\n'), "{line}");
            prop_assert!(!line.contains(&KEY[..6]) && !line.contains(&KEY[12..]), "{line}");
        }
    }

    /// Each turn may end with a passing instruction, and may change an earlier result.
    #[test]
    fn reasoning_is_sent_back_exactly_while_what_was_sent_before_it_stands(
        turns in vec((any::<bool>(), prop::option::weighted(0.2, any::<Index>())), 1..10),
    ) {
        let (mut asked, mut followed) = (with_a_tool(), Vec::<Vec<Message>>::new());
        for (turn, (instructs, changed)) in turns.into_iter().enumerate() {
            if let Some(Message::Tool { text, .. }) = changed.map(|it| it.get_mut(&mut asked.messages)) {
                *text = format!("dropped at {turn}");
            }
            let mut whole = asked.clone();
            whole.messages.extend(instructs.then(|| Message::User { text: "Check".into() }));
            let sent = binding::without_stale_reasoning(&whole).messages;
            for (earlier, prefix) in followed.iter().enumerate() {
                let at = 1 + 2 * earlier;
                let has_reasoning = matches!(&sent[at], Message::Assistant(it) if !it.echo.is_null());
                prop_assert_eq!(has_reasoning, sent[..at] == prefix[..]);
            }
            followed.push(sent);
            let reply = reply::read(Anthropic, &body(Anthropic), &whole).unwrap();
            let result = Message::Tool { call: "a".into(), text: "output".into() };
            asked.messages.extend([Message::Assistant(reply), result]);
        }
    }
}
