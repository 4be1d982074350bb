//! Says how a command's settings differ from those of the run that it would resume.

use serde_json::Value;

/// One line for each key that differs, if any does. A missing key counts as null.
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
