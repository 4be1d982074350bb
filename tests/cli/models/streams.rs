//! Streamed replies. `checks/sdks` has the providers' SDKs read the same events.

use std::time::Duration;

use roundpen_model::ModelError::{Outage, Refused, Spent, TooLong};
use roundpen_model::{Budget, Prices, Settings};
use serde_json::{Value, json};

use super::providers::{arguments, round_trip};
use super::{Kind, ask, assert_fails, at, hello, open_within, reply_to, with_tools};
use crate::scripted::file;
use crate::server::{Response, Server};

/// A model, and the file of a stream in its API. Each stream says "Looking" and makes two calls.
const APIS: [(&str, &str); 6] = [
    ("openai:m", "chat"),
    ("openrouter:m", "openrouter"),
    ("azure:m", "responses"),
    ("anthropic:m", "anthropic"),
    ("gemini:m", "gemini"),
    ("ollama:m", "ollama"),
];

pub fn events(api: &str) -> Vec<Value> {
    let lines = file(&format!("tests/data/streams/{api}.jsonl"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn framed(event: &Value) -> String {
    match event["type"].as_str() {
        _ if event["done"].is_boolean() => format!("{event}\n"),
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None => format!("data: {event}\r\n\r\n"),
    }
}

pub fn stream(events: &[Value]) -> Response {
    Response::text(200, "text/event-stream", &String::from_iter(events.iter().map(framed)))
}

fn chat_text(text: &str) -> Value {
    json!({ "choices": [{ "delta": { "content": text } }] })
}

fn patient_for(milliseconds: u64, server: &Server) -> Settings {
    Settings { timeout: Some(Duration::from_millis(milliseconds)), retries: Some(0), ..at(server) }
}

#[test]
fn every_apis_stream_gives_the_same_reply_and_counts() {
    for (spec, api) in APIS {
        let reply = reply_to(spec, &with_tools(), stream(&events(api)));
        assert_eq!((reply.text.as_str(), reply.truncated), ("Looking", false), "{api}");
        assert_eq!(arguments(&reply), json!([{ "command": "echo é" }, { "command": "pwd" }]));
        let usage = reply.usage;
        let counts =
            (usage.input_tokens, usage.cached_tokens, usage.output_tokens, usage.estimated);
        assert_eq!(counts, (1000, 600, 30, false), "{api}");
        assert_eq!(
            usage.cache_write_tokens,
            if matches!(api, "gemini" | "ollama") { 0 } else { 300 }
        );
    }
}

#[test]
fn streamed_reasoning_goes_back_whole_in_its_place_and_under_its_own_name() {
    let sent = |spec, api| round_trip(spec, stream(&events(api))).1;
    let turn = &sent("openai:m", "chat")["messages"][2];
    assert_eq!((&turn["reasoning"], turn.get("reasoning_content")), (&json!("Let me look."), None));

    let turn = &sent("openrouter:m", "openrouter")["messages"][2];
    let detail = json!({
        "type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0,
        "text": "Let me look.", "signature": "c2ln",
    });
    assert_eq!((&turn["reasoning_details"], turn.get("reasoning")), (&json!([detail]), None));

    let expected = json!([
        { "type": "thinking", "thinking": "Let me look.", "signature": "c2ln" },
        { "type": "text", "text": "Looking" },
        { "type": "tool_use", "id": "a", "name": "execute", "input": { "command": "echo é" } },
        { "type": "thinking", "thinking": "", "signature": "bW9yZQ==" },
        { "type": "tool_use", "id": "b", "name": "execute", "input": { "command": "pwd" } },
    ]);
    assert_eq!(sent("anthropic:m", "anthropic")["messages"][1]["content"], expected);
    assert_eq!(sent("gemini:m", "gemini")["contents"][1]["parts"][1]["thoughtSignature"], "c2ln");
    assert_eq!(sent("ollama:m", "ollama")["messages"][2]["thinking"], "Let me look.");
}

#[test]
fn calls_are_told_apart_where_a_server_numbers_them_alike_or_not_at_all() {
    let signed = json!({ "google": { "thought_signature": "c2ln" } });
    for index in [json!(0), json!(null)] {
        let piece = |id: &str, name: &str, arguments: &str, extra: &Value| {
            let function = json!({ "name": name, "arguments": arguments });
            let call =
                json!({ "index": index, "id": id, "function": function, "extra_content": extra });
            json!({ "choices": [{ "delta": { "tool_calls": [call] }, "finish_reason": "" }] })
        };
        let pieces = [
            piece("a", "shell", r#"{"line""#, &signed),
            piece("a", "shell", r#":"ls"}"#, &Value::Null),
            piece("b", "shell", "{", &Value::Null),
            piece("", "", "}", &Value::Null),
        ];
        let body = String::from_iter(pieces.iter().map(framed)) + "data: [DONE]";
        let (reply, sent) = round_trip("openai:m", Response::text(200, "text/plain", &body));
        assert_eq!(arguments(&reply), json!([{ "line": "ls" }, {}]));
        let calls = &sent["messages"][2]["tool_calls"];
        assert_eq!(
            (&calls[0]["function"]["name"], &calls[0]["extra_content"]),
            (&json!("shell"), &signed)
        );
    }
}

#[test]
fn a_stream_that_ends_before_its_reply_does_is_no_reply_wherever_it_ends() {
    for (spec, api) in APIS {
        let events = events(api);
        // In these the reply is whole before the last event.
        let needed = events.len() - usize::from(matches!(api, "chat" | "openrouter" | "anthropic"));
        let server = Server::new(move |number, _| stream(&events[..=number]));
        let settings = Settings { retries: Some(0), ..at(&server) };
        for _ in 1..needed {
            assert_fails(ask(spec, &settings), Outage, "broke off");
        }
        assert_eq!(ask(spec, &settings).unwrap().tool_calls.len(), 2);
    }
}

#[test]
fn an_error_within_a_stream_means_what_it_would_outside() {
    let begun = |api, error: Value| stream(&[&events(api)[..3], &[error]].concat());
    let failed = |code| {
        let error = json!({ "code": code, "message": "No." });
        let response = json!({ "error": error, "instructions": "Mind the context window." });
        begun("responses", json!({ "type": "response.failed", "response": response }))
    };
    let overloaded = json!({ "type": "overloaded_error", "message": "Overloaded" });
    let too_long = json!({ "type": "error", "code": "context_length_exceeded", "message": "No." });
    let bare = format!("{:#}", json!({ "error": { "code": 503, "message": "Busy" } }));
    let bare = Response::text(200, "text/event-stream", &(framed(&events("gemini")[0]) + &bare));
    let cases: [(&str, Response, Kind, &str); 7] = [
        (
            "anthropic:m",
            begun("anthropic", json!({ "type": "error", "error": overloaded })),
            Outage,
            "Overloaded",
        ),
        ("azure:m", begun("responses", too_long), TooLong, "too long"),
        ("azure:m", failed("server_error"), Outage, "the server failed"),
        ("azure:m", failed("rate_limit_exceeded"), Outage, "rate limit"),
        ("azure:m", failed("invalid_prompt"), Refused, "refused"),
        (
            "openai:m",
            begun("chat", json!({ "error": { "code": 502, "message": "Gone" } })),
            Outage,
            "Gone",
        ),
        ("gemini:m", bare, Outage, "(HTTP 503): Busy"),
    ];
    for (spec, response, kind, words) in cases {
        let server = Server::giving([response]);
        assert_fails(ask(spec, &Settings { retries: Some(0), ..at(&server) }), kind, words);
    }
}

#[test]
fn a_reply_may_take_longer_than_the_timeout_but_may_not_be_silent_for_it() {
    let pause = Duration::from_millis(100);
    let pieces = Vec::from_iter(events("anthropic").iter().map(framed));
    assert!(pause * pieces.len() as u32 > Duration::from_secs(2));
    let whole = pieces.clone();
    let server = Server::giving([Response::paced(pause, move |at| whole.get(at).cloned())]);
    assert_eq!(ask("anthropic:m", &patient_for(1500, &server)).unwrap().text, "Looking");

    let start =
        move |at: usize| (at < 600).then(|| pieces[..5].get(at).cloned().unwrap_or_default());
    let server = Server::giving([Response::paced(pause, start)]);
    assert_fails(ask("anthropic:m", &patient_for(500, &server)), Outage, "timeout of 500ms");
}

#[test]
fn keep_alive_messages_hold_a_stream_open_for_six_timeouts() {
    let ping = |_| Some(framed(&json!({ "type": "ping" })));
    let server = Server::giving([Response::paced(Duration::from_millis(20), ping)]);
    let asked = ask("anthropic:m", &patient_for(1000, &server));
    assert_fails(asked, Outage, "only keep-alive messages for 6s");
}

#[test]
fn an_endless_reply_ends_at_the_limit_on_its_size() {
    let text = "x".repeat(1 << 20);
    let delta = json!({ "type": "response.output_text.delta", "delta": text });
    for (spec, piece) in
        [("openai:m", framed(&chat_text(&text))), ("azure:m", framed(&delta)), ("gemini:m", text)]
    {
        let server =
            Server::giving([Response::paced(Duration::ZERO, move |_| Some(piece.clone()))]);
        assert_fails(ask(spec, &at(&server)), Outage, "limit of 16 MiB");
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn a_reply_that_broke_off_counts_towards_the_call_and_the_budget() {
    let broken = stream(&events("anthropic")[..5]);
    let server = Server::giving([broken.clone(), stream(&events("anthropic"))]);
    let model = open_within("anthropic:m", &at(&server), Budget::default()).unwrap();
    let usage = model.ask(&hello()).unwrap().usage;
    assert_eq!((usage.calls, usage.input_tokens, usage.estimated), (1, 2000, true));
    assert_eq!(model.ledger().spent(), usage);

    let server = Server::giving([broken]);
    let settings = Settings { prices: Some(Prices::new(1000.0, 0.0)), ..at(&server) };
    let budget = Budget { cost: Some(1.0), ..Budget::default() };
    let model = open_within("anthropic:m", &settings, budget).unwrap();
    assert_fails(model.ask(&hello()), Spent, "cost");
    assert_eq!((server.received().len(), model.ledger().spent().cost), (2, 1.07));
}

#[test]
fn gemini_is_asked_for_the_rest_of_a_reply_until_it_ends_or_stands_still() {
    let part = |text: &str, reason: &str, token: Option<&str>| {
        let content = json!({ "parts": [{ "text": text }] });
        let candidate =
            json!({ "content": content, "finishReason": reason, "continuationToken": token });
        let counts = json!({ "promptTokenCount": 10, "candidatesTokenCount": 5 });
        stream(&[json!({ "candidates": [candidate], "usageMetadata": counts })])
    };
    let more = |text, token| part(text, "CONTINUATION", Some(token));
    for (last, truncated) in [(part("c", "STOP", None), false), (more("c", "dHdv"), true)] {
        let server = Server::giving([more("a", "b25l"), more("b", "dHdv"), last]);
        let reply = ask("gemini:m", &at(&server)).unwrap();
        assert_eq!((reply.text.as_str(), reply.truncated), ("abc", truncated));
        assert_eq!((reply.usage.calls, reply.usage.tokens()), (1, 45));
        let sent = Vec::from_iter(server.received().into_iter().map(|it| it.body));
        let tokens = Value::from_iter(sent.iter().map(|it| it["continuationToken"].clone()));
        assert_eq!(
            (tokens, &sent[2]["contents"]),
            (json!([null, "b25l", "dHdv"]), &sent[0]["contents"])
        );
    }
    let server = Server::new(move |number, _| part("", "CONTINUATION", Some(&number.to_string())));
    assert!(ask("gemini:m", &at(&server)).unwrap().truncated);
    assert_eq!(server.received().len(), 32);
}

#[test]
fn an_event_that_is_labelled_an_error_is_one_whatever_it_holds() {
    let begun = framed(&chat_text("I will first"));
    for (body, kind, words) in [
        (format!("{begun}error: {{\"code\":500,\"message\":\"Gone\"}}"), Outage as Kind, "Gone"),
        (format!("{begun}event: error\ndata: {{\"message\":\"Gone\"}}"), Outage, "Gone"),
        (format!("{begun}event: error\ndata: Gone"), Outage, "Gone"),
        (format!("{begun}data: {{\"object\":\"error\",\"message\":\"Gone\"}}"), Outage, "Gone"),
        ("error: {\"code\":400,\"message\":\"context size\"}".into(), TooLong, "too long"),
    ] {
        let body = body + "\n\ndata: [DONE]\n\n";
        let server = Server::giving([Response::text(200, "text/event-stream", &body)]);
        assert_fails(ask("openai:m", &Settings { retries: Some(0), ..at(&server) }), kind, words);
    }
}

#[test]
fn a_filter_cuts_a_reply_off_and_an_error_after_its_end_takes_nothing_away() {
    let error = |code| json!({ "error": { "code": code, "message": "No." } });
    let filtered = stream(&[chat_text("Well"), error("content_filter")]);
    assert!(reply_to("openai:m", &hello(), filtered).truncated);
    let end = json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] });
    let reply = reply_to("openai:m", &hello(), stream(&[chat_text("Hi"), end, error("internal")]));
    assert_eq!((reply.text.as_str(), reply.truncated), ("Hi", false));
}

#[test]
fn a_failed_or_silent_attempt_counts_what_it_used() {
    let spent = |spec, response| {
        let server = Server::giving([response]);
        let model = open_within(spec, &patient_for(1000, &server), Budget::default()).unwrap();
        assert!(model.ask(&hello()).is_err());
        model.ledger().spent()
    };
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 50_000 });
    let chat = json!({ "choices": [{ "delta": {}, "finish_reason": "error" }], "usage": usage });
    assert_eq!(spent("openai:m", stream(&[chat])).tokens(), 51_000);
    let usage = json!({ "input_tokens": 1000, "output_tokens": 50_000 });
    let response = json!({ "error": { "code": "server_error" }, "usage": usage });
    let failed = json!({ "type": "response.failed", "response": response });
    assert_eq!(spent("azure:m", stream(&[failed])).tokens(), 51_000);
    assert!(spent("gemini:m", Response::Stall).input_tokens > 0);
}
