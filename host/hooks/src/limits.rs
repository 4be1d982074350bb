//! How much a hook may return.

use std::collections::HashSet;

use roundpen_runtime::{Fault, FaultKind};

pub(crate) const MAX_TEXT_BYTES: usize = 16 << 10;
pub(crate) const MAX_LINE_BYTES: usize = 1 << 10;
const MAX_NAME_BYTES: usize = 64;
const MAX_ITEMS: usize = 32;

pub(crate) fn check_count(hook: &str, count: usize) -> Result<(), Fault> {
    if count > MAX_ITEMS {
        return Err(bad(hook, format!("{count} items, and the limit is {MAX_ITEMS}")));
    }
    Ok(())
}

/// Checks each item's name and description. `rule` puts `is_valid` into words.
pub(crate) fn check_names<'a>(
    hook: &str,
    items: impl Iterator<Item = [&'a String; 2]>,
    rule: &str,
    is_valid: fn(&str) -> bool,
) -> Result<(), Fault> {
    let mut seen = HashSet::new();
    for [name, description] in items {
        check_size(hook, "a name", name, MAX_NAME_BYTES)?;
        if !is_valid(name) {
            return Err(bad(hook, format!("the name {name:?}, but a name {rule}")));
        }
        if !seen.insert(name) {
            return Err(bad(hook, format!("the name {name:?} twice")));
        }
        check_size(hook, "a description", description, MAX_LINE_BYTES)?;
    }
    Ok(())
}

/// Refuses a text of over 16 KiB that `hook` returned.
pub fn check_text(hook: &str, what: &str, text: &str) -> Result<(), Fault> {
    check_size(hook, what, text, MAX_TEXT_BYTES)
}

pub(crate) fn check_size(hook: &str, what: &str, text: &str, limit: usize) -> Result<(), Fault> {
    if text.len() > limit {
        return Err(bad(hook, format!("{what} of {} bytes, and the limit is {limit}", text.len())));
    }
    Ok(())
}

pub(crate) fn bad(hook: &str, what: String) -> Fault {
    Fault::new(FaultKind::BadReturn, format!("{hook} returned {what}"))
}
