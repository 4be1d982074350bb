//! `--model-option`, checked. Each API puts the options in its own terms.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use super::api::Api::{self, Anthropic, Chat, Ollama, Responses};

/// Each option, and the APIs that lack it.
const OPTIONS: [(&str, &[Api]); 11] = [
    ("temperature", &[]),
    ("top_p", &[]),
    ("top_k", &[Responses]),
    ("max_tokens", &[]),
    ("seed", &[Anthropic, Responses]),
    ("stop", &[Responses]),
    ("frequency_penalty", &[Anthropic, Responses]),
    ("presence_penalty", &[Anthropic, Responses]),
    ("reasoning_effort", &[]),
    ("thinking_budget", &[Chat, Responses, Ollama]),
    ("extra_body", &[]),
];
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// Whether it is a known option whose value cannot hold a key.
pub fn is_plain_option(name: &str) -> bool {
    name != "extra_body" && OPTIONS.iter().any(|(known, _)| *known == name)
}

pub struct Options {
    /// All but the three below, under our names.
    pub sampling: Map<String, Value>,
    pub effort: Option<String>,
    pub budget: Option<u64>,
    /// An object.
    pub extra_body: Value,
}

impl Options {
    pub fn check(api: Api, given: &[(String, String)]) -> Result<Self, String> {
        let known = Vec::from_iter(names_in(api));
        let check = |(key, text): &(String, String)| {
            if !known.contains(&key.as_str()) {
                return Err(format!("it has no option {key}, only {}", known.join(", ")));
            }
            let value = value(key, text).map_err(|expected| format!("{key} must be {expected}"))?;
            Ok((key.clone(), value))
        };
        let mut sampling: Map<_, _> = given.iter().map(check).collect::<Result<_, _>>()?;
        let effort = sampling.remove("reasoning_effort").and_then(|it| Some(it.as_str()?.into()));
        let budget = sampling.remove("thinking_budget").and_then(|it| it.as_u64());
        if effort.is_some() && budget.is_some() {
            return Err("give reasoning_effort or thinking_budget, not both".into());
        }
        let extra_body = sampling.remove("extra_body").unwrap_or(json!({}));
        Ok(Self { sampling, effort, budget, extra_body })
    }

    /// Whether Chat Completions has one of these options and the Responses API has not.
    pub fn need_chat(given: &[(String, String)]) -> bool {
        let has = |api, key: &str| names_in(api).any(|name| name == key);
        given.iter().any(|(key, _)| has(Chat, key) && !has(Responses, key))
    }
}

pub fn rename(options: &mut Map<String, Value>, ours: &str, theirs: &str) {
    if let Some(value) = options.remove(ours) {
        options.insert(theirs.into(), value);
    }
}

fn names_in(api: Api) -> impl Iterator<Item = &'static str> {
    OPTIONS.into_iter().filter(move |(_, lacking)| !lacking.contains(&api)).map(|(name, _)| name)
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
