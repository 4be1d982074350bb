//! `--model-option`

use roundpen_model::ModelError::Refused;
use roundpen_model::Settings;
use serde_json::{Value, json};

use super::providers::plain;
use super::{ask, assert_fails, at, open};
use crate::server::Server;

fn with(options: &str, server: &Server) -> Settings {
    let pairs = options.split(' ').map(|option| option.split_once('=').unwrap());
    Settings {
        options: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
        ..at(server)
    }
}

/// The request, less what every request has.
fn sent(spec: &str, options: &str) -> Value {
    let server = Server::giving([plain(spec.split_once(':').unwrap().0)]);
    ask(spec, &with(options, &server)).unwrap();
    let mut body = server.received().remove(0).body;
    let always = [
        "model",
        "stream",
        "stream_options",
        "messages",
        "contents",
        "input",
        "store",
        "truncate",
        "shift",
    ];
    body.as_object_mut().unwrap().retain(|key, _| !always.contains(&key.as_str()));
    body
}

#[test]
fn sampling_options_arrive_under_each_providers_names() {
    let common = "temperature=1 temperature=0.2 top_p=0.9 max_tokens=50 stop=END";
    let seeded = format!("{common} seed=7");
    let expected =
        json!({ "temperature": 0.2, "top_p": 0.9, "max_tokens": 50, "stop": ["END"], "seed": 7 });
    assert_eq!(sent("openai:m", &seeded), expected);
    let mut expected = expected;
    expected["provider"] = json!({ "require_parameters": true });
    assert_eq!(sent("openrouter:m", &seeded), expected);
    let expected =
        json!({ "temperature": 0.2, "top_p": 0.9, "num_predict": 50, "stop": ["END"], "seed": 7 });
    assert_eq!(sent("ollama:m", &seeded), json!({ "options": expected }));
    let expected =
        json!({ "temperature": 0.2, "top_p": 0.9, "max_tokens": 50, "stop_sequences": ["END"] });
    assert_eq!(sent("anthropic:m", common), expected);
    let expected = json!({
        "temperature": 0.2, "topP": 0.9, "maxOutputTokens": 50, "stopSequences": ["END"],
        "seed": 7, "topK": 3, "presencePenalty": 0.5,
    });
    let all = format!("{seeded} top_k=3 presence_penalty=0.5");
    assert_eq!(sent("gemini:m", &all), json!({ "generationConfig": expected }));
    let expected = json!({ "top_p": 0.9, "max_output_tokens": 50 });
    assert_eq!(sent("azure:m", "top_p=0.9 max_tokens=50"), expected);
    assert_eq!(sent("openai:gpt-5", "max_tokens=50"), json!({ "max_completion_tokens": 50 }));
    assert_eq!(sent("openai:m", r#"stop=["a","\n"]"#), json!({ "stop": ["a", "\n"] }));
}

#[test]
fn thinking_is_set_in_each_providers_way() {
    let (low, config) = ("reasoning_effort=low", "/generationConfig/thinkingConfig");
    let (none, xhigh) = ("reasoning_effort=none", "reasoning_effort=xhigh");
    for (spec, option, place, expected) in [
        ("openai:m", low, "/reasoning_effort", json!("low")),
        ("azure:m", low, "/reasoning", json!({ "effort": "low" })),
        ("openrouter:m", low, "/reasoning", json!({ "effort": "low" })),
        ("openrouter:m", "thinking_budget=2000", "/reasoning", json!({ "max_tokens": 2000 })),
        ("ollama:m", "reasoning_effort=none", "/think", json!(false)),
        ("gemini:gemini-2.5-flash", "thinking_budget=0", config, json!({ "thinkingBudget": 0 })),
        ("gemini:gemini-2.5-flash", low, config, json!({ "thinkingBudget": 1024 })),
        ("gemini:gemini-3-flash", low, config, json!({ "thinkingLevel": "LOW" })),
        ("gemini:m", "reasoning_effort=xhigh", config, json!({ "thinkingLevel": "XHIGH" })),
        ("anthropic:claude-opus-4-6", low, "/output_config/effort", json!("low")),
        ("anthropic:claude-opus-4-6", xhigh, "/output_config/effort", json!("high")),
        ("anthropic:claude-sonnet-5", xhigh, "/output_config/effort", json!("xhigh")),
        ("anthropic:claude-haiku-5-5", low, "/thinking", json!({ "type": "adaptive" })),
        ("anthropic:claude-sonnet-5", none, "/thinking", json!({ "type": "disabled" })),
        ("anthropic:claude-fable-5-1", none, "/output_config/effort", json!("low")),
        ("anthropic:claude-opus-4-20250514", xhigh, "/thinking/budget_tokens", json!(24_000)),
        ("anthropic:claude-3-5-haiku-20241022", "top_k=1", "/max_tokens", json!(8192)),
        ("anthropic:claude-haiku-4-5", low, "/thinking/budget_tokens", json!(1024)),
        ("anthropic:m", "thinking_budget=40000", "/thinking/budget_tokens", json!(40_000)),
        ("anthropic:m", "thinking_budget=40000", "/max_tokens", json!(48_000)),
    ] {
        assert_eq!(sent(spec, option).pointer(place), Some(&expected), "{spec} {option}");
    }
}

#[test]
fn an_extra_body_is_merged_with_the_other_options() {
    let body = sent("gemini:m", r#"seed=1 extra_body={"generationConfig":{"a":2},"b":3}"#);
    assert_eq!(body, json!({ "generationConfig": { "seed": 1, "a": 2 }, "b": 3 }));
    let body = sent("ollama:m", r#"top_k=3 extra_body={"options":{"num_ctx":9}}"#);
    assert_eq!(body, json!({ "options": { "top_k": 3, "num_ctx": 9 } }));
}

#[test]
fn an_option_that_is_unknown_wrong_or_would_be_ignored_is_refused() {
    let server = Server::giving([plain("openai")]);
    for (spec, options, words) in [
        ("openai:m", "temprature=1", "no option temprature, only temperature, top_p"),
        ("openai:m", "temperature=NaN", "temperature must be a number from 0 to 2"),
        ("openai:m", "max_tokens=0", "max_tokens must be a whole number from 1"),
        ("openai:m", "reasoning_effort=lots", "one of none, minimal, low"),
        ("openai:m", "extra_body=[]", "a JSON object"),
        ("openai:m", "thinking_budget=2000", "no option thinking_budget"),
        ("anthropic:m", "seed=1", "no option seed"),
        ("anthropic:m", "thinking_budget=5", "at least 1024"),
        ("anthropic:m", "temperature=1.5", "from 0 to 1"),
        ("anthropic:m", "thinking_budget=2000 max_tokens=2000", "must be above thinking_budget"),
        ("ollama:m", "thinking_budget=1", "no option thinking_budget"),
        ("gemini:m", "thinking_budget=1 reasoning_effort=low", "not both"),
    ] {
        assert_fails(open(spec, &with(options, &server)), Refused, words);
    }
}
