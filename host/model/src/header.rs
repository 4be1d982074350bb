//! `--model-header`

use std::str::FromStr;

use reqwest::header::{HeaderName, HeaderValue};

use crate::Provider;

/// These say how the bodies are sent, which the client decides.
const RESERVED: [&str; 4] =
    ["content-length", "transfer-encoding", "content-encoding", "accept-encoding"];

/// An HTTP header of the user's, from `NAME: VALUE` or `NAME=VALUE`. With `PROVIDER=` before that,
/// only that provider gets it. Errors quote none of the text, which may hold a key.
#[derive(Clone)]
pub struct Header {
    pub(crate) provider: Option<Provider>,
    pub(crate) name: HeaderName,
    pub(crate) value: HeaderValue,
}

impl FromStr for Header {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = text.split_once('=').and_then(|(name, rest)| Some((name.parse().ok()?, rest)));
        let (provider, text) =
            named.map_or((None, text), |(provider, rest)| (Some(provider), rest));
        let expected = "expected NAME: VALUE, or PROVIDER=NAME: VALUE";
        let (name, value) = text.split_once([':', '=']).ok_or(expected)?;
        let is_name = |it: &str| HeaderName::from_str(it).is_ok();
        if text[name.len()..].starts_with('=')
            && value.split_once(": ").is_some_and(|it| is_name(it.0))
        {
            // A misspelt provider must not turn into a header that every provider gets.
            name.parse::<Provider>()?;
        }
        let name = HeaderName::from_str(name.trim()).map_err(|_| expected)?;
        if RESERVED.contains(&name.as_str()) {
            return Err(format!("{name} cannot be set"));
        }
        let value = Some(value.trim()).filter(|it| !it.is_empty() && it.is_ascii());
        let value = value.and_then(|it| HeaderValue::from_str(it).ok());
        Ok(Self { provider, name, value: value.ok_or("the value must be one line of ASCII text")? })
    }
}
