//! Each provider's requests and replies.

use roundpen_model::{Message, Reply, Request, Settings};
use serde_json::{Value, json};

use super::{KEY, ask, at, hello, open, reply_to, shell_tool, with_tools};
use crate::server::{Received, Response, Server};

const TEXT: &str = "  Hi\n";

fn openai(message: Value, reason: &str) -> Value {
    json!({
        "choices": [{ "index": 0, "message": message, "finish_reason": reason }],
        "usage": { "prompt_tokens": 7, "completion_tokens": 30, "total_tokens": 37 },
    })
}

fn anthropic(content: Value, reason: &str) -> Value {
    json!({
        "type": "message", "role": "assistant", "content": content, "stop_reason": reason,
        "usage": { "input_tokens": 4, "cache_read_input_tokens": 3, "output_tokens": 30 },
    })
}

fn gemini(parts: Value, reason: &str) -> Value {
    json!({
        "candidates": [{ "content": { "role": "model", "parts": parts }, "finishReason": reason }],
        "usageMetadata": {
            "promptTokenCount": 7, "candidatesTokenCount": 10, "thoughtsTokenCount": 20,
        },
    })
}

fn ollama(message: Value, reason: &str) -> Value {
    json!({
        "message": message, "done": true, "done_reason": reason,
        "prompt_eval_count": 7, "eval_count": 30,
    })
}

/// A plain reply from this provider.
pub fn plain(provider: &str) -> Response {
    let message = json!({ "role": "assistant", "content": TEXT });
    let body = match provider {
        "gemini" => gemini(json!([{ "text": "Hm", "thought": true }, { "text": TEXT }]), "STOP"),
        "anthropic" => anthropic(json!([{ "type": "text", "text": TEXT }]), "end_turn"),
        "ollama" => ollama(message, "stop"),
        "azure" => json!({
            "output": [{ "type": "message", "content": [{ "type": "output_text", "text": TEXT }] }],
            "usage": { "input_tokens": 7, "output_tokens": 30 },
        }),
        _ => openai(message, "stop"),
    };
    Response::json(200, body)
}

impl From<Value> for Response {
    fn from(body: Value) -> Self {
        Self::json(200, body)
    }
}

fn plain_call(provider: &str, name: &str, base: &str) -> Received {
    let server = Server::giving([plain(provider)]);
    let settings = Settings { base_url: Some(server.url() + base), ..at(&server) };
    let Reply { text, truncated, usage, .. } =
        ask(&format!("{provider}:{name}"), &settings).unwrap();
    assert_eq!((text.as_str(), truncated), (TEXT, false));
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.estimated), (7, 30, false));
    server.received().remove(0)
}

/// The reply, and the request that answers its calls after it has been stored and loaded.
pub fn round_trip(spec: &str, response: impl Into<Response>) -> (Reply, Value) {
    let server = Server::giving([response.into()]);
    let (model, mut request) = (open(spec, &at(&server)).unwrap(), with_tools());
    let reply = model.ask(&request).unwrap();
    request.messages.push(Message::Assistant(reply.clone()));
    for (index, call) in reply.tool_calls.iter().enumerate() {
        request
            .messages
            .push(Message::Tool { call: call.id.clone(), text: format!("out {index}") });
    }
    model.ask(&serde_json::from_str(&json!(request).to_string()).unwrap()).unwrap();
    (reply, server.received().remove(1).body)
}

pub fn arguments(reply: &Reply) -> Value {
    reply.tool_calls.iter().map(|call| call.arguments.clone()).collect()
}

#[test]
fn a_plain_request_holds_the_name_unchanged_and_no_sampling_parameter() {
    let messages = json!([{ "role": "user", "content": "Hello" }]);
    for name in ["m", "org/m:free", "qwen-max", "o3-mini-high", "groq::m", "claude-x-low"] {
        let body = json!({ "model": name, "stream": true, "messages": messages });
        let with = |fields: Value| {
            let mut body = body.as_object().unwrap().clone();
            body.extend(fields.as_object().unwrap().clone());
            Value::Object(body)
        };
        for (provider, base, path, fields) in [
            (
                "openai",
                "/v1",
                "/v1/chat/completions",
                json!({ "stream_options": { "include_usage": true } }),
            ),
            ("openrouter", "/api/v1", "/api/v1/chat/completions", json!({})),
            ("ollama", "", "/api/chat", json!({ "truncate": false, "shift": false })),
        ] {
            let sent = plain_call(provider, name, base);
            assert_eq!((sent.path.as_str(), &sent.body), (path, &with(fields)));
            assert_eq!(sent.headers["authorization"], format!("Bearer {KEY}"));
        }

        let sent = plain_call("anthropic", name, "");
        let body = with(json!({ "max_tokens": 32_000 }));
        assert_eq!((sent.path.as_str(), &sent.body), ("/v1/messages", &body));
        assert_eq!(sent.headers["x-api-key"], KEY);
        assert_eq!(sent.headers["anthropic-version"], "2023-06-01");

        let sent = plain_call("gemini", name, "");
        assert_eq!(sent.path, format!("/v1beta/models/{name}:streamGenerateContent?alt=sse"));
        let contents = json!([{ "role": "user", "parts": [{ "text": "Hello" }] }]);
        assert_eq!(sent.body, json!({ "contents": contents }));
        assert_eq!(sent.headers["x-goog-api-key"], KEY);
    }
}

#[test]
fn a_base_url_may_be_written_in_the_usual_ways() {
    for (provider, base, path) in [
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("openai", "/d?api-version=1", "/d/chat/completions?api-version=1"),
        ("azure", "/openai/v1/", "/openai/v1/responses"),
        ("azure", "/openai/responses?api-version=1", "/openai/responses?api-version=1"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/gateway", "/gateway/v1/messages"),
        ("gemini", "/v1beta/", "/v1beta/models/m:streamGenerateContent?alt=sse"),
    ] {
        assert_eq!(plain_call(provider, "m", base).path, path);
    }
    let server = Server::giving([plain("openai")]);
    let base_url = Some(server.url() + "/v1");
    assert_eq!(ask("ollama:m", &Settings { base_url, ..at(&server) }).unwrap().text, TEXT);
    assert_eq!(server.received()[0].path, "/v1/chat/completions");
}

#[test]
fn openai_and_openrouter_get_their_tool_calls_and_reasoning_back() {
    let call = |id, arguments: &str| {
        let function = json!({ "name": "shell", "arguments": arguments });
        json!({ "type": "function", "id": id, "function": function })
    };
    let details = json!([{ "type": "reasoning.encrypted", "data": "c2ln", "index": 0 }]);
    let message = json!({
        "role": "assistant", "content": null, "reasoning_details": details,
        "reasoning_content": "Hm",
        "tool_calls": [call("a", r#"{"line":"ls"}"#), call("b", r#"{"line": "l"#)],
    });
    for spec in ["openai:m", "openrouter:m"] {
        let (reply, sent) = round_trip(spec, openai(message.clone(), "tool_calls"));
        assert_eq!(arguments(&reply), json!([{ "line": "ls" }, r#"{"line": "l"#]));
        assert_eq!(sent["tools"][0]["function"]["parameters"], shell_tool().parameters);
        let mut echoed = message.clone();
        echoed["content"] = "".into();
        echoed["tool_calls"][1] = call("b", r#"{"malformed_arguments":"{\"line\": \"l"}"#);
        let expected = json!([
            { "role": "system", "content": "Be brief" },
            { "role": "user", "content": "Hello" },
            echoed,
            { "role": "tool", "tool_call_id": "a", "content": "out 0" },
            { "role": "tool", "tool_call_id": "b", "content": "out 1" },
        ]);
        assert_eq!(sent["messages"], expected);
    }
}

#[test]
fn anthropic_gets_its_thinking_blocks_back_and_all_results_in_one_turn() {
    let content = json!([
        { "type": "thinking", "thinking": "Hm", "signature": "c2ln" },
        { "type": "redacted_thinking", "data": "ZGF0YQ" },
        { "type": "text", "text": "Looking" },
        { "type": "tool_use", "id": "a", "name": "shell", "input": { "line": "ls" } },
        { "type": "tool_use", "id": "b", "name": "shell", "input": {} },
    ]);
    let (reply, sent) = round_trip("anthropic:m", anthropic(content.clone(), "tool_use"));
    assert_eq!((reply.text.as_str(), reply.truncated), ("Looking", false));
    assert_eq!(sent["system"], "Be brief");
    assert_eq!(sent["tools"][0]["input_schema"], shell_tool().parameters);
    let cached = json!({ "type": "ephemeral" });
    let expected = json!([
        { "role": "user", "content": [{ "type": "text", "text": "Hello", "cache_control": cached }] },
        { "role": "assistant", "content": content },
        { "role": "user", "content": [
            { "type": "tool_result", "tool_use_id": "a", "content": "out 0" },
            { "type": "tool_result", "tool_use_id": "b", "content": "out 1", "cache_control": cached },
        ] },
    ]);
    assert_eq!(sent["messages"], expected);
}

#[test]
fn gemini_gets_each_signature_back_on_its_part() {
    let parts = json!([
        { "text": "Looking", "thoughtSignature": "dGV4dA" },
        { "functionCall": { "name": "shell", "args": { "line": "ls" } },
          "thoughtSignature": "c2ln" },
        { "functionCall": { "id": "b", "name": "shell", "args": {} } },
    ]);
    let (reply, sent) = round_trip("gemini:m", gemini(parts.clone(), "STOP"));
    assert_eq!(arguments(&reply), json!([{ "line": "ls" }, {}]));
    assert_eq!(sent["systemInstruction"], json!({ "parts": [{ "text": "Be brief" }] }));
    let declared = &sent["tools"][0]["functionDeclarations"][0];
    assert_eq!(declared["parametersJsonSchema"], shell_tool().parameters);
    assert_eq!(sent["contents"][1], json!({ "role": "model", "parts": parts }));
    let response = |text| json!({ "output": text });
    let results = json!([
        { "functionResponse": { "name": "shell", "response": response("out 0") } },
        { "functionResponse": { "id": "b", "name": "shell", "response": response("out 1") } },
    ]);
    assert_eq!(sent["contents"][2], json!({ "role": "user", "parts": results }));
}

#[test]
fn a_malformed_call_goes_back_to_any_newer_gemini_with_the_stand_in_for_a_signature() {
    let body = json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] });
    let stand_in = Some("skip_thought_signature_validator");
    for (name, expected) in [
        ("gemini-3.8-flash", stand_in),
        ("gemini-4-hydrogen", stand_in),
        ("gemini-flash-latest", stand_in),
        ("gemini-2.5-flash", None),
    ] {
        let (_, sent) = round_trip(&format!("gemini:{name}"), body.clone());
        assert_eq!(sent["contents"][1]["parts"][0]["thoughtSignature"].as_str(), expected);
    }
}

#[test]
fn thinking_that_an_earlier_release_stored_goes_back_before_the_text_and_the_calls() {
    let thinking = json!({ "type": "thinking", "thinking": "Hm", "signature": "c2ln" });
    let stored = json!({
        "role": "assistant", "text": "Looking", "echo": { "anthropic": { "thinking": [thinking] } },
        "tool_calls": [{ "id": "a", "name": "shell", "arguments": {} }],
    });
    let (server, mut request) = (Server::giving([plain("anthropic")]), with_tools());
    request.messages.push(serde_json::from_value(stored).unwrap());
    open("anthropic:m", &at(&server)).unwrap().ask(&request).unwrap();
    let call = json!({ "type": "tool_use", "id": "a", "name": "shell", "input": {} });
    let expected = json!([thinking, { "type": "text", "text": "Looking" }, call]);
    assert_eq!(server.received()[0].body["messages"][1]["content"], expected);
}

#[test]
fn ollama_gets_its_thinking_back_and_each_result_under_its_tools_name() {
    let call = json!({ "function": { "name": "shell", "arguments": { "line": "ls" } } });
    let message = json!({ "role": "assistant", "content": "Looking", "thinking": "Hm", "tool_calls": [call, call] });
    let (reply, sent) = round_trip("ollama:m", ollama(message.clone(), "stop"));
    assert_ne!(reply.tool_calls[0].id, reply.tool_calls[1].id);
    assert_eq!(sent["tools"][0]["function"]["parameters"], shell_tool().parameters);
    let result = |text| json!({ "role": "tool", "tool_name": "shell", "content": text });
    assert_eq!(
        sent["messages"].as_array().unwrap()[2..],
        [message, result("out 0"), result("out 1")]
    );
}

#[test]
fn a_call_that_the_server_could_not_parse_is_a_call_with_text_for_arguments() {
    let written = "error parsing tool call: shell(ls";
    let candidate = json!({ "finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": written });
    let unknown = json!({ "finishReason": "UNEXPECTED_TOOL_CALL", "finishMessage": written });
    for (spec, status, body) in [
        ("gemini:m", 200, json!({ "candidates": [unknown] })),
        ("gemini:m", 200, json!({ "candidates": [candidate] })),
        ("ollama:m", 500, json!({ "error": written })),
        ("openai:m", 400, json!({ "error": { "failed_generation": written } })),
    ] {
        let reply = reply_to(spec, &with_tools(), Response::json(status, body));
        assert_eq!(arguments(&reply), json!([written]), "{spec}");
    }
}

#[test]
fn a_reply_that_was_stopped_is_truncated_and_reasoning_is_not_its_text() {
    let thinking = json!([{ "type": "thinking", "thinking": "Hm", "signature": "c2ln" }]);
    let only_thoughts = json!({ "promptTokenCount": 7, "thoughtsTokenCount": 30 });
    let blocked = json!({ "blockReason": "SAFETY" });
    let no_parts = json!([{ "content": { "role": "model" }, "finishReason": "MAX_TOKENS" }]);
    for (spec, body) in [
        ("openai:m", openai(json!({ "content": null, "reasoning_content": "Hm" }), "length")),
        ("openai:m", openai(json!({ "content": "" }), "content_filter")),
        ("anthropic:m", anthropic(thinking, "max_tokens")),
        ("anthropic:m", anthropic(json!([]), "refusal")),
        ("anthropic:m", anthropic(json!([]), "model_context_window_exceeded")),
        ("gemini:m", json!({ "candidates": no_parts, "usageMetadata": only_thoughts })),
        ("gemini:m", json!({ "promptFeedback": blocked, "usageMetadata": only_thoughts })),
        ("gemini:m", gemini(json!([]), "RECITATION")),
        ("ollama:m", ollama(json!({ "content": "", "thinking": "Hm" }), "length")),
    ] {
        let reply = reply_to(spec, &hello(), Response::json(200, body.clone()));
        let seen = (reply.text.as_str(), reply.truncated, reply.usage.output_tokens, reply.echo);
        assert_eq!(seen, ("", true, 30, Value::Null), "{body}");
    }
}

#[test]
fn an_empty_reply_is_not_sent_back_to_those_that_would_refuse_it() {
    let more = [Message::Assistant(Reply::default()), Message::User { text: "Go on".into() }];
    let request = Request { messages: [&hello().messages[..], &more].concat(), ..hello() };
    for (provider, field, turns) in
        [("anthropic", "messages", 2), ("gemini", "contents", 2), ("openai", "messages", 3)]
    {
        let server = Server::giving([plain(provider)]);
        open(&format!("{provider}:m"), &at(&server)).unwrap().ask(&request).unwrap();
        assert_eq!(server.received()[0].body[field].as_array().unwrap().len(), turns);
    }
}

#[test]
fn a_sparse_reply_under_the_wrong_content_type_is_read_and_its_tokens_are_guessed() {
    let body = r#"{"choices": [{"message": {"content": [{"type": "text", "text": "12345678"}]}}]}"#;
    let reply = reply_to("openai:m", &hello(), Response::text(200, "text/plain", body));
    assert_eq!((reply.text.as_str(), reply.truncated), ("12345678", false));
    assert_eq!((reply.usage.output_tokens, reply.usage.estimated), (2, true));
}

#[test]
fn openais_refusal_is_the_replys_text() {
    let body = openai(json!({ "content": null, "refusal": "No." }), "stop");
    assert_eq!(reply_to("openai:m", &hello(), Response::json(200, body)).text, "No.");
}

#[test]
fn a_name_that_a_model_made_up_goes_back_in_a_form_that_openai_takes() {
    let call = json!({ "id": "a", "function": { "name": "tools.shell é", "arguments": "{}" } });
    let (reply, sent) = round_trip("openai:m", openai(json!({ "tool_calls": [call] }), "stop"));
    assert_eq!(reply.tool_calls[0].name, "tools.shell é");
    assert_eq!(sent["messages"][2]["tool_calls"][0]["function"]["name"], "tools_shell__");
}
