//! Providers' streams and bodies with any part replaced, and conversations that change.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::api::Api::{self, Anthropic, Chat, Gemini, Ollama, OpenRouter, Responses};
use super::api::Prompt;
use super::complaint::Complaint;
use super::route::Route;
use super::{binding, caching, reply};
use crate::Provider::OpenAi;
use crate::{Message, Reply, Request, Settings, Tool};

const KEY: &str = "sk-0123456789abcdef";

const APIS: [Api; 6] = [Chat, OpenRouter, Responses, Anthropic, Gemini, Ollama];

fn events(api: Api) -> Value {
    let name = if api == Chat { "chat" } else { api.name() };
    let path = format!("{}/../../tests/data/streams/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let lines = std::fs::read_to_string(path).unwrap();
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn assembled(api: Api, events: &Value) -> Value {
    let mut body = Value::Null;
    for event in events.as_array().into_iter().flatten() {
        api.dialect().absorb(&mut body, event);
    }
    body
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
        api in select(&APIS[..]), in_stream in damage(), in_body in damage(),
    ) {
        let (is_whole, mut asked) = (in_stream.is_empty() && in_body.is_empty(), with_a_tool());
        let body = damaged(assembled(api, &damaged(events(api), in_stream)), in_body);
        let Some(reply) = reply::read(api, &[body], &asked) else {
            prop_assert!(!is_whole);
            return Ok(());
        };
        prop_assert!(reply.usage.tokens() > 0);
        let ids = HashSet::<_>::from_iter(reply.tool_calls.iter().map(|call| &*call.id));
        prop_assert!(ids.len() == reply.tool_calls.len() && !ids.contains(""));
        prop_assert_eq!(&serde_json::from_value::<Reply>(json!(reply)).unwrap(), &reply);
        let names = Vec::from_iter(reply.tool_calls.iter().map(|call| call.name.clone()));
        asked.messages.push(Message::Assistant(reply));
        let breakpoints = caching::breakpoints(&asked);
        let sent = api.dialect().write(&Prompt { request: &asked, api, model: "m", breakpoints });
        let calls = names.iter().filter(|name| *name == "execute").count();
        prop_assert!(sent.to_string().matches(r#""name":"execute""#).count() >= calls);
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
            let reply = reply::read(Anthropic, &[assembled(Anthropic, &events(Anthropic))], &whole).unwrap();
            let result = Message::Tool { call: "a".into(), text: "output".into() };
            asked.messages.extend([Message::Assistant(reply), result]);
        }
    }
}
