//! `--model-option`, checked and put in each API's terms.

use std::str::FromStr;

use genai::chat::{ChatOptions, ReasoningEffort};
use serde_json::{Map, Value, json};

use crate::Provider::{self, Anthropic, Gemini, Ollama, OpenAi, OpenRouter};

/// Each option, and the APIs that would ignore it.
const OPTIONS: [(&str, &[Provider]); 11] = [
    ("temperature", &[]),
    ("top_p", &[]),
    ("top_k", &[]),
    ("max_tokens", &[]),
    ("seed", &[Anthropic]),
    ("stop", &[]),
    ("frequency_penalty", &[Anthropic]),
    ("presence_penalty", &[Anthropic]),
    ("reasoning_effort", &[]),
    ("thinking_budget", &[OpenAi, Ollama]),
    ("extra_body", &[]),
];
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// Anthropic demands a limit. Every model since Claude 4 allows this one.
const ANTHROPIC_MAX_TOKENS: u64 = 32_000;
/// What a thinking budget must leave for the answer, where the limit is ours to choose.
const ANSWER_TOKENS: u64 = 8_000;

/// Whether it is a known option whose value cannot hold a key.
pub fn is_plain_option(name: &str) -> bool {
    name != "extra_body" && OPTIONS.iter().any(|(known, _)| *known == name)
}

/// What is to be sent, besides the conversation.
pub fn chat_options(
    api: Provider,
    model: &str,
    given: &[(String, String)],
) -> Result<ChatOptions, String> {
    let mut values = checked(api, given)?;
    let effort = values.remove("reasoning_effort");
    let effort = effort.as_ref().and_then(Value::as_str);
    let budget = values.remove("thinking_budget").and_then(|it| it.as_u64());
    if effort.is_some() && budget.is_some() {
        return Err("give reasoning_effort or thinking_budget, not both".into());
    }
    let extra = values.remove("extra_body");
    let mut options = ChatOptions::default().with_capture_raw_body(true);
    options.reasoning_effort = effort.and_then(ReasoningEffort::from_keyword);
    let mut body = match api {
        Gemini => {
            options.reasoning_effort = None;
            gemini(model, values, effort, budget)?
        }
        Anthropic => anthropic(model, values, budget)?,
        OpenAi => {
            // genai knows which models call it max_completion_tokens.
            options.max_tokens =
                values.remove("max_tokens").and_then(|it| it.as_u64()?.try_into().ok());
            values.into()
        }
        OpenRouter => {
            options.reasoning_effort = None;
            let effort = effort.map(|effort| json!({ "effort": effort }));
            let reasoning = effort.or(budget.map(|budget| match budget {
                0 => json!({ "effort": "none" }),
                _ => json!({ "max_tokens": budget }),
            }));
            values.extend(reasoning.map(|it| ("reasoning".into(), it)));
            if !values.is_empty() {
                // Otherwise it may route to a host that ignores them.
                values.insert("provider".into(), json!({ "require_parameters": true }));
            }
            values.into()
        }
        Ollama => super::ollama::options(values, effort),
    };
    if api != Gemini {
        body["model"] = model.into();
    }
    if let Some(extra) = extra {
        merge(&mut body, extra);
    }
    Ok(options.with_extra_body(body))
}

fn checked(api: Provider, given: &[(String, String)]) -> Result<Map<String, Value>, String> {
    let known = OPTIONS.iter().filter(|(_, ignoring)| !ignoring.contains(&api));
    let known: Vec<_> = known.map(|(key, _)| *key).collect();
    let check = |(key, text): &(String, String)| {
        if !known.contains(&key.as_str()) {
            return Err(format!("it has no option {key}, only {}", known.join(", ")));
        }
        let value = value(key, text).map_err(|expected| format!("{key} must be {expected}"))?;
        Ok((key.clone(), value))
    };
    given.iter().map(check).collect()
}

/// The error says what was expected.
fn value(key: &str, text: &str) -> Result<Value, String> {
    let most = i64::from(i32::MAX);
    match key {
        "temperature" => within("a number", text, 0.0, 2.0),
        "top_p" => within("a number", text, 0.0, 1.0),
        "frequency_penalty" | "presence_penalty" => within("a number", text, -2.0, 2.0),
        "top_k" | "max_tokens" => within("a whole number", text, 1, most),
        "seed" | "thinking_budget" => within("a whole number", text, 0, most),
        "reasoning_effort" if EFFORTS.contains(&text.trim()) => Ok(text.trim().into()),
        "reasoning_effort" => Err(format!("one of {}", EFFORTS.join(", "))),
        "stop" if text.is_empty() => Err("a text, or a JSON list of texts".into()),
        "stop" => Ok(serde_json::from_str(text).unwrap_or(vec![text.to_owned()]).into()),
        _ => serde_json::from_str(text).map(Value::Object).map_err(|_| "a JSON object".into()),
    }
}

fn within<T>(kind: &str, text: &str, least: T, most: T) -> Result<Value, String>
where
    T: FromStr + PartialOrd + Into<Value> + std::fmt::Display,
{
    let number = text.trim().parse().ok().filter(|it| least <= *it && *it <= most);
    number.map(T::into).ok_or(format!("{kind} from {least} to {most}"))
}

fn gemini(
    model: &str,
    values: Map<String, Value>,
    effort: Option<&str>,
    budget: Option<u64>,
) -> Result<Value, String> {
    let rename = |key: String| match key.as_str() {
        "top_p" => "topP".into(),
        "top_k" => "topK".into(),
        "max_tokens" => "maxOutputTokens".into(),
        "stop" => "stopSequences".into(),
        _ => key.replace("_penalty", "Penalty"),
    };
    let mut config: Map<_, _> = values.into_iter().map(|(key, it)| (rename(key), it)).collect();
    let tokens = |budget: u64| Some(json!({ "thinkingBudget": budget }));
    let thinking = match effort {
        None => budget.and_then(tokens),
        Some("none") => tokens(0),
        Some("max") => return Err("its highest reasoning_effort is xhigh".into()),
        Some(level) if !model.contains("gemini-2") => {
            Some(json!({ "thinkingLevel": level.to_uppercase() }))
        }
        // Gemini 2 has no levels. These are the budgets that Google equates them with.
        Some("high" | "xhigh") => tokens(24_576),
        Some("medium") => tokens(8_192),
        Some(_) => tokens(1_024),
    };
    config.extend(thinking.map(|it| ("thinkingConfig".into(), it)));
    Ok(if config.is_empty() { json!({}) } else { json!({ "generationConfig": config }) })
}

fn anthropic(
    model: &str,
    mut values: Map<String, Value>,
    budget: Option<u64>,
) -> Result<Value, String> {
    if let Some(stop) = values.remove("stop") {
        values.insert("stop_sequences".into(), stop);
    }
    if values.get("temperature").and_then(Value::as_f64) > Some(1.0) {
        return Err("temperature must be a number from 0 to 1".into());
    }
    let limit = values.get("max_tokens").and_then(Value::as_u64);
    let thinking = match budget {
        None => None,
        Some(budget) if limit.is_some_and(|limit| limit <= budget) => {
            return Err("max_tokens must be above thinking_budget, which counts towards it".into());
        }
        Some(0) => Some(json!({ "type": "disabled" })),
        Some(..1024) => return Err("thinking_budget must be 0, or at least 1024".into()),
        Some(budget) => Some(json!({ "type": "enabled", "budget_tokens": budget })),
    };
    values.extend(thinking.map(|it| ("thinking".into(), it)));
    // genai knows the lower limits of the older models.
    if !model.starts_with("claude-3") {
        let limit = ANTHROPIC_MAX_TOKENS.max(budget.unwrap_or(0) + ANSWER_TOKENS);
        values.entry("max_tokens").or_insert(limit.into());
    }
    Ok(values.into())
}

pub fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, from) => *into = from,
    }
}
