//! A run's settings: without API keys, and compared with those of a command that would resume it.

use roundpen_model::Secrets;
use serde_json::Value;

/// Hides the API keys in `cmd:` models and in models' options, and adds them to `secrets`.
pub(crate) fn hide_keys(settings: &mut Value, secrets: &mut Secrets) {
    match settings {
        Value::String(text) => *text = hide_in_model(text, secrets),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_keys(item, secrets)),
        Value::Object(fields) => {
            for (name, mut value) in std::mem::take(fields) {
                match name.trim_start_matches('-') {
                    "model-option" => hide_in_options(&mut value, secrets),
                    _ => hide_keys(&mut value, secrets),
                }
                fields.insert(hide_in_model(&name, secrets), value);
            }
        }
        _ => {}
    }
}

/// A model's command runs to the end of the text, or to the harness that a player adds to it.
fn hide_in_model(text: &str, secrets: &mut Secrets) -> String {
    let Some(start) = text.find("cmd:") else { return text.into() };
    let (before, rest) = text.split_at(start);
    let end = rest.rfind("+verifier=").or(rest.rfind("+filter="));
    let (command, after) = rest.split_at(end.unwrap_or(rest.len()));
    format!("{before}{}{after}", secrets.hide_in_command(command))
}

/// `play` keeps its options as an object, and the other commands as pairs.
fn hide_in_options(options: &mut Value, secrets: &mut Secrets) {
    let mut hide = |name: &str, value: &mut Value| {
        if let Value::String(text) = value {
            *text = secrets.hide_in_option(name, text);
        }
    };
    match options {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| hide(name, value)),
        Value::Array(pairs) => {
            for pair in pairs.iter_mut().filter_map(Value::as_array_mut) {
                if let [Value::String(name), value] = &mut pair[..] {
                    hide(name, value);
                }
            }
        }
        _ => {}
    }
}

/// One line for each setting that differs, if any does. A missing setting counts as null.
pub(crate) fn changes(stored: &Value, wanted: &Value) -> Option<String> {
    let mut lines = Vec::new();
    compare("", stored, wanted, &mut lines);
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn compare(name: &str, stored: &Value, wanted: &Value, lines: &mut Vec<String>) {
    if let (Some(old), Some(new)) = (stored.as_object(), wanted.as_object()) {
        for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
            compare(format!("{name} {key}").trim_start(), &stored[key], &wanted[key], lines);
        }
    } else if stored.is_null() && wanted.is_object() {
        lines.push(format!("  {name} was not set"));
    } else if stored.is_object() && wanted.is_null() {
        lines.push(format!("  {name} was set, and now is not"));
    } else if stored != wanted {
        lines.push(format!("  {name} was {}, and is now {}", brief(stored), brief(wanted)));
    }
}

fn brief(value: &Value) -> String {
    match value.to_string() {
        _ if value.is_null() => "not set".into(),
        text if text.len() > 120 => format!("{}…", &text[..text.floor_char_boundary(120)]),
        text => text,
    }
}
