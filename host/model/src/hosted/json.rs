//! Reads and builds JSON whose shape a server decides.

use serde_json::Value;

/// What each value adds to a [`size`], so that empty ones count too.
const BYTES_PER_VALUE: usize = 4;

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The list in this place. Anything else there gives way to an empty one.
pub fn list_in(place: &mut Value) -> &mut Vec<Value> {
    if !place.is_array() {
        *place = Value::Array(Vec::new());
    }
    place.as_array_mut().expect("it is a list by now")
}

pub fn nonempty(text: &Value) -> Option<&str> {
    text.as_str().filter(|it| !it.is_empty())
}

pub fn count(number: &Value) -> u64 {
    number.as_u64().unwrap_or(0)
}

/// Adds a streamed piece to the text in this place. A piece that is no text replaces it.
pub fn append(place: &mut Value, piece: &Value) {
    match (place, piece) {
        (_, Value::Null) => {}
        (Value::String(text), Value::String(piece)) => text.push_str(piece),
        (place, piece) => *place = piece.clone(),
    }
}

/// As [`merge`], but a null leaves what is there.
pub fn update(into: &mut Value, from: &Value) {
    match (into, from) {
        (_, Value::Null) => {}
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                update(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, from) => *into = from.clone(),
    }
}

/// Objects are merged field by field, and any other value replaces what is there.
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

pub fn remove(object: &mut Value, field: &str) {
    if let Value::Object(fields) = object {
        fields.shift_remove(field);
    }
}

/// Roughly its bytes as text, found without reading its strings.
pub fn size(value: &Value) -> usize {
    BYTES_PER_VALUE
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size).sum(),
            Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + size(it)).sum(),
            _ => 0,
        }
}
