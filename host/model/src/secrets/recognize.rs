//! What marks a key: the name that it goes by, or its own shape.

use std::sync::LazyLock;

use regex::Regex;

/// The scheme that an `Authorization` header may have before its key.
pub const SCHEME: &str = r"(?i:bearer|basic|token)\s+";

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether a variable, flag, header or field of this name holds a key.
pub fn names_a_key(name: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi)
              (api|access|private)[-_]?key | secret | passw | passphrase
            | (keys?|token|auth|authorization|bearer|cookie|credentials?|signature) [-_]?\d*$
            | (^|[-_.]) (pass|pat|pwd?|sig) $
            | (?-i: (^|_) (KEY|TOKEN) _ )",
        )
    });
    static OTHER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^--no-|(^|[-_])(max|min|num|bos|eos|pad|stop)[-_]token$"));
    KEY.is_match(name) && !OTHER.is_match(name)
}

/// Whether what goes by a key's name is more likely a setting, as in `--output-key answer`.
pub fn is_likely_a_setting(name: &str, value: &str) -> bool {
    static COMPOUND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[a-z]([-_.](keys?|token|signature)|Keys?)\W*$"));
    static SURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)api|access|private|secret|auth"));
    let is_random =
        |word: &str| word.len() >= 20 || word.len() >= 12 && word.contains(char::is_numeric);
    COMPOUND.is_match(name)
        && !SURE.is_match(name)
        && value.matches(char::is_numeric).count() < 8
        && !value.split(|c: char| !c.is_alphanumeric()).any(is_random)
}

/// The text with `hide(key)` in place of whatever begins as the providers' keys do.
pub fn replace_shaped(text: &str, mut hide: impl FnMut(&str) -> String) -> String {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) \b
            ( (sk-|AIza|nvapi-) [\w-]{12,} | (sk_|hf_|gsk_|ghp_|xai-|pplx-) [[:alnum:]]{20,} )
            (?<path> [./]\w )?",
        )
    });
    let replace = |it: &regex::Captures<'_>| match it.name("path") {
        Some(_) => it[0].to_owned(),
        None => hide(&it[0]),
    };
    SHAPE.replace_all(text, replace).into()
}

/// The key itself, in a value that has a scheme before it or punctuation after it.
pub fn token_in(value: &str) -> &str {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^(?:{SCHEME})?([\w.~+/=-]*)")));
    TOKEN.captures(value).and_then(|it| it.get(1)).map_or(value, |it| it.as_str())
}
