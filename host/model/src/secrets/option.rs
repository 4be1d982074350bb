//! The keys in a model's options.

use serde_json::Value;

use super::recognize::{is_likely_a_setting, names_a_key};
use super::{MASK, Secrets, fingerprint, is_hidden};
use crate::hosted::is_plain_option;

/// Some servers take their key in `extra_body`, under any name, so none of its text is kept.
/// The same goes for an unknown option, which only a provider's model refuses.
pub fn hide(name: &str, value: &str, secrets: &mut Secrets) -> String {
    if is_plain_option(name) {
        return value.into();
    }
    let body = serde_json::from_str(value).ok().filter(Value::is_object);
    let mut body = body.unwrap_or_else(|| value.into());
    hide_within(&mut body, names_a_key(name), secrets);
    body.as_str().map_or_else(|| body.to_string(), String::from)
}

fn hide_within(value: &mut Value, is_key: bool, secrets: &mut Secrets) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                let is_setting = field.as_str().is_some_and(|it| is_likely_a_setting(name, it));
                hide_within(field, is_key || names_a_key(name) && !is_setting, secrets);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| hide_within(it, is_key, secrets)),
        Value::String(text) if is_hidden(text) => {}
        Value::String(text) if is_key => {
            secrets.add_key(text);
            *value = MASK.into();
        }
        Value::String(text) => {
            secrets.add_possible(text);
            *text = fingerprint(&secrets.hide_in_command(text));
        }
        Value::Number(_) if is_key => *value = MASK.into(),
        _ => {}
    }
}
