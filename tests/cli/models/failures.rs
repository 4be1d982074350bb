//! Servers that fail, and what becomes of keys when they do.

use std::time::{Duration, SystemTime};

use roundpen_model::ModelError::{Outage, Refused, TooLong};
use roundpen_model::Settings;
use serde_json::json;

use super::{KEY, Kind, ask, assert_fails, at, hello, noting, open, reply_to};
use crate::server::{Response, Server};

fn gemini_limit(quota: &str, delay: &str) -> Response {
    let details = json!([
        { "@type": "type.googleapis.com/google.rpc.QuotaFailure",
          "violations": [{ "quotaId": quota }] },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay },
    ]);
    let message = "You exceeded your current quota, please check your plan and billing details.";
    Response::json(429, json!({ "error": { "code": 429, "message": message, "details": details } }))
}

fn coded(status: u16, code: &str) -> Response {
    Response::json(status, json!({ "error": { "message": "No.", "code": code } }))
}

#[test]
fn a_passing_failure_is_noted_and_retried_and_the_call_counts_once() {
    let page = "<html><head><title>Bad gateway</title></head><body>...</body></html>";
    for (failure, words) in [
        (Response::error(429, "Slow down"), "rate limit is reached (HTTP 429): Slow down"),
        (Response::json(500, json!([{ "error": { "message": "Oops" } }])), "(HTTP 500): Oops"),
        (Response::text(502, "text/html", page), "(HTTP 502): Bad gateway (retry 1 of 8"),
        (Response::json(200, json!({ "error": { "code": 502, "message": "Gone" } })), "Gone"),
        (Response::text(200, "application/json", "{\"choi"), "other than a model's reply"),
        (Response::json(200, json!({ "choices": [] })), "other than a model's reply"),
        (Response::error(400, "Again").header("x-should-retry", "true"), "(HTTP 400): Again"),
        (Response::Cut, "broke"),
        (Response::Stall, "no reply within the timeout of 2s"),
    ] {
        let server = Server::giving([failure, Response::says("Hi")]);
        let (settings, notes) =
            noting(Settings { timeout: Some(Duration::from_secs(2)), ..at(&server) });
        let model = open("openai:m", &settings).unwrap();
        assert_eq!(model.ask(&hello()).unwrap().text, "Hi");
        assert_eq!((server.received().len(), model.ledger().spent().calls), (2, 1));
        let notes = notes.lock().unwrap();
        assert!(notes.len() == 1 && notes[0].contains(words), "{notes:?}");
    }
}

#[test]
fn the_wait_is_the_one_that_the_server_asks_for() {
    let asks = |wait| Response::error(429, "Slow down").header("retry-after", wait);
    let server = Server::giving([asks("2"), Response::says("Hi")]);
    let (settings, notes) = noting(at(&server));
    ask("openai:m", &settings).unwrap();
    assert!(notes.lock().unwrap()[0].ends_with("in 2s)"));

    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(9000));
    for (response, words) in [
        (asks("3600"), "a wait of 1h"),
        (asks("1").header("retry-after-ms", "180000"), "a wait of 3m"),
        (asks("1e400"), "a wait of"),
        (asks(&date), "a wait of 2h"),
        (gemini_limit("GenerateRequestsPerMinutePerProjectPerModel", "300.2s"), "a wait of 5m"),
    ] {
        assert_fails(ask("gemini:m", &at(&Server::giving([response]))), Outage, words);
    }
}

#[test]
fn retries_end_and_sooner_for_a_server_that_has_never_answered() {
    let server = Server::giving([Response::error(503, "Busy")]);
    let settings = Settings { retries: Some(1), ..at(&server) };
    assert_fails(ask("openai:m", &settings), Outage, "Busy (tried 2 times)");
    assert_eq!(server.received().len(), 2);

    let server = Server::giving([Response::text(200, "text/html", "<title>Log in</title>")]);
    assert_fails(ask("openai:m", &at(&server)), Outage, "Log in (tried 3 times)");
}

#[test]
fn what_no_retry_would_mend_is_one_request_and_one_message() {
    let bad_key =
        json!({ "message": "API key not valid.", "details": [{ "reason": "API_KEY_INVALID" }] });
    let gemini_too_long = "The input token count (9) exceeds the maximum number of tokens allowed";
    let ollama_too_long = "the prompt is longer than the context length currently available";
    let disabled = json!({ "candidates": [{ "finishReason": "PUP_LIMITED_DISABLED" }] });
    let cases: [(Response, Kind, &str); 17] = [
        (Response::error(400, "API key not valid."), Refused, "check GEMINI_API_KEY"),
        (Response::json(200, disabled), Refused, "PUP_LIMITED_DISABLED"),
        (Response::error(500, "Stop").header("x-should-retry", "false"), Outage, "Stop"),
        (coded(400, "string_too_long"), TooLong, "too long"),
        (Response::error(401, "Wrong key"), Refused, "check GEMINI_API_KEY (HTTP 401): Wrong key"),
        (Response::json(400, json!([{ "error": bad_key }])), Refused, "check GEMINI_API_KEY"),
        (Response::json(404, json!({ "error": "no m" })), Refused, "check the model's name"),
        (Response::error(400, "Unsupported value"), Refused, "(HTTP 400): Unsupported value"),
        (Response::error(307, "").header("location", "/else"), Refused, "(HTTP 307): /else"),
        (coded(429, "insufficient_quota"), Refused, "no credit"),
        (gemini_limit("GenerateRequestsPerDayPerProjectPerModel", "36s"), Outage, "day's quota"),
        (coded(400, "context_length_exceeded"), TooLong, "too long"),
        (Response::error(400, "prompt is too long: 9 tokens > 8 maximum"), TooLong, "9 tokens"),
        (Response::error(400, gemini_too_long), TooLong, "too long"),
        (Response::json(400, json!({ "error": ollama_too_long })), TooLong, "too long"),
        (Response::text(413, "text/plain", ""), TooLong, "too long"),
        (Response::says(&"x".repeat(16 << 20)), Outage, "limit of 16 MiB"),
    ];
    for (response, kind, words) in cases {
        let server = Server::giving([response]);
        assert_fails(ask("gemini:m", &at(&server)), kind, words);
        assert_eq!(server.received().len(), 1, "{words}");
    }
}

#[test]
fn a_dead_server_is_refused_at_once_unless_it_has_answered() {
    let server = Server::giving([Response::says("Hi")]);
    let (settings, notes) = noting(Settings { retries: Some(1), ..at(&server) });
    let (model, url) = (open("openai:m", &settings).unwrap(), server.url());
    model.ask(&hello()).unwrap();
    drop(server);
    assert_fails(model.ask(&hello()), Outage, "(tried 2 times)");
    assert_fails(ask("openai:m", &settings), Refused, &format!("cannot reach {url}"));
    assert_eq!(notes.lock().unwrap().len(), 1);
}

#[test]
fn a_missing_key_is_named_unless_the_server_may_need_none() {
    let server = Server::giving([Response::says("Hi"), Response::error(401, "Who?")]);
    let settings = Settings { key: Some(" ".into()), ..at(&server) };
    for provider in ["gemini", "anthropic", "openrouter"] {
        let words = format!("set {}_API_KEY", provider.to_uppercase());
        assert_fails(open(&format!("{provider}:m"), &settings), Refused, &words);
    }
    ask("openai:m", &settings).unwrap();
    assert!(!server.received()[0].headers.contains_key("authorization"));
    assert_fails(ask("openai:m", &settings), Refused, "OPENAI_API_KEY is not set");
    // Opening sends nothing.
    let own_address = Settings { base_url: None, ..settings };
    assert_fails(open("openai:m", &own_address), Refused, "set OPENAI_API_KEY");
}

#[test]
fn a_key_from_a_file_is_cleaned_and_a_garbled_one_is_refused() {
    let server = Server::giving([Response::says("Hi")]);
    let with = |key: String| Settings { key: Some(key), ..at(&server) };
    ask("openai:m", &with(format!("\u{feff}{KEY}\r\n"))).unwrap();
    assert_eq!(server.received()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_fails(open("openai:m", &with(format!("{KEY}\nmore"))), Refused, "OPENAI_API_KEY holds");
}

#[test]
fn a_key_that_the_server_repeats_is_hidden() {
    // At some of these lengths, shortening the message would cut through the key.
    for padding in (280..300).step_by(4) {
        let message = format!("{} {KEY} {}", "x".repeat(padding), "y".repeat(900));
        let server = Server::giving([Response::error(401, &message)]);
        assert_fails(ask("openai:m", &at(&server)), Refused, "x [hi");
    }
    let server = Server::giving([Response::text(500, "text/plain", KEY), Response::says(KEY)]);
    let (settings, notes) = noting(at(&server));
    assert_eq!(ask("openai:m", &settings).unwrap().text, "[hidden]");
    assert!(notes.lock().unwrap()[0].contains("(HTTP 500): [hidden]"));
    assert!(!format!("{settings:?}").contains(KEY));

    let function = json!({ "name": "shell", "arguments": json!({ KEY: [KEY] }).to_string() });
    let message = json!({ "tool_calls": [{ "function": function }], "reasoning_content": KEY });
    let response = Response::json(200, json!({ "choices": [{ "message": message }] }));
    let stored = json!(reply_to("openai:m", &super::with_tools(), response)).to_string();
    assert_eq!((stored.matches(KEY).count(), stored.matches("[hidden]").count()), (0, 3));
}

#[test]
fn credentials_in_the_base_url_are_sent_and_never_shown() {
    let server = Server::new(|_, sent| {
        Response::error(
            404,
            &format!("No {} for pass@word, {}", sent.path, sent.headers["authorization"]),
        )
    });
    let url = server.url().replace("//", "//me:pass%40word@") + "/v1?key=query-secret";
    let settings = Settings { base_url: Some(url), ..at(&server) };
    let words = "No /v1/chat/completions?key=[hidden] for [hidden], Basic [hidden]";
    assert_fails(ask("openai:m", &settings), Refused, words);
    assert_eq!(server.received()[0].headers["authorization"], "Basic bWU6cGFzc0B3b3Jk");
    drop(server);
    let shown = format!("{:?} {settings:?}", ask("openai:m", &settings).unwrap_err());
    assert!(!shown.contains("pass") && !shown.contains("query-secret"), "{shown}");

    let settings = Settings { base_url: Some(format!("me:{KEY}@nowhere")), ..settings };
    assert_fails(open("openai:m", &settings), Refused, "base URL is not an address");
}

#[test]
fn a_server_that_wants_max_tokens_under_its_newer_name_gets_it() {
    let refusal =
        "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    let server = Server::giving([Response::error(400, refusal), Response::says("Hi")]);
    let options = vec![("max_tokens".into(), "7".into())];
    assert_eq!(ask("openai:prod", &Settings { options, ..at(&server) }).unwrap().text, "Hi");
    let sent = &server.received()[1].body;
    assert_eq!((&sent["max_completion_tokens"], sent.get("max_tokens")), (&json!(7), None));
}

#[test]
fn giving_up_streaming_is_noted_once() {
    let refusal = Response::json(400, json!({ "error": { "message": "No.", "param": "stream" } }));
    let server = Server::giving([refusal, Response::says("Hi"), Response::says("Hi")]);
    let (settings, notes) = noting(at(&server));
    let model = open("openai:m", &settings).unwrap();
    (0..2).for_each(|_| assert_eq!(model.ask(&hello()).unwrap().text, "Hi"));
    assert_eq!(*notes.lock().unwrap(), ["the server refused to stream, so replies come whole"]);
}
