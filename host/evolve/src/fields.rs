//! Finds the named fields of a reply that was meant to hold a JSON object.

use regex::Regex;
use serde_json::{Map, Value};

/// Reading from each brace takes quadratic time, and an answer comes near the end.
const MOST_BRACES: usize = 200;

/// The last value given for a field, in JSON, in broken JSON or on a line of its own.
pub(crate) fn field(text: &str, name: &str) -> Option<String> {
    let value = in_json(text, name).or_else(|| in_prose(text, name))?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// As [`field`], where the JSON is sound.
pub(crate) fn in_json(text: &str, name: &str) -> Option<String> {
    let wanted = label(name);
    text.rmatch_indices('{').take(MOST_BRACES).find_map(|(start, _)| {
        let mut objects = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let object: Map<String, Value> = objects.next()?.ok()?;
        object.iter().find(|(key, _)| label(key) == wanted).map(|(_, value)| plain(value))
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(plain).collect::<Vec<_>>().join("; "),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn in_prose(text: &str, name: &str) -> Option<String> {
    let name = name.replace('_', "[ _-]?");
    let key = format!(r#"(?:^|[{{,])[-\s*#`"']*{name}[*`"']*\s*:\**\s*\[?\s*"#);
    let value = r#"(?:"((?:[^"\\]|\\.)*)"|'([^'\n]*)'|(.+))"#;
    let pattern = Regex::new(&format!("(?im){key}{value}")).expect("the pattern is valid");
    let value = pattern.captures_iter(text).last()?.iter().skip(1).flatten().next()?.as_str();
    Some(value.trim_matches(|c: char| c.is_whitespace() || "\"`*,}".contains(c)).into())
}

/// Words in lower case between underscores, so that spelling tells no two labels apart.
pub(crate) fn label(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let label: String = words.take(10).collect::<Vec<_>>().join("_").chars().take(80).collect();
    label.trim_end_matches('_').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_found_however_the_object_is_broken() {
        for text in [
            r#"{"expected_effect": "more passes"}"#,
            r#"Like {this}: {"audit": {"Expected Effect": ["more passes"]}} Done."#,
            r#"{"expected_effect": "a draft"} No: {"expected_effect": "more passes"}"#,
            r#"{"surface": "x", "expected_effect": "more passes",}"#,
            "{'surface': 'x', 'expected_effect': 'more passes'}",
            "{\n  expected_effect: \"more passes\" // why\n",
            "{\"a\": 1,\n \"expected_effect\": \"more passes",
            "- **Expected effect:** more passes\n- **Risks:** none",
        ] {
            assert_eq!(field(text, "expected_effect").as_deref(), Some("more passes"), "{text}");
        }
        for text in ["", "It has no expected effect: sorry", r#"{"expected_effect": null}"#] {
            assert_eq!(field(text, "expected_effect"), None, "{text}");
        }
    }
}
