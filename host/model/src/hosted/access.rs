//! The headers of a provider's requests: its key or token, and the user's own.

use std::env;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::Provider::{self, Anthropic, Azure, Gemini, Ollama, OpenAi, OpenRouter, Vertex};
use crate::Settings;

/// A header of the user's with one of these names takes the key's place.
const CREDENTIALS: [&str; 4] = ["authorization", "api-key", "x-api-key", "x-goog-api-key"];

#[derive(Clone)]
pub struct Access {
    pub headers: HeaderMap,
    /// The key or token that a variable or the settings gave.
    pub key: Option<String>,
    /// Where the credential came from, or would.
    pub source: &'static str,
    pub has_credential: bool,
}

impl Access {
    pub fn new(provider: Provider, url: &Url, settings: &Settings) -> Result<Self, String> {
        let own = Vec::from_iter(settings.headers_of(provider));
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if provider == Anthropic {
            // Version 2026-10-21 refuses `temperature`, `top_p` and `top_k`, which users may set.
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        headers
            .extend(HeaderMap::from_iter(own.iter().map(|it| (it.name.clone(), it.value.clone()))));
        if own.iter().any(|it| CREDENTIALS.contains(&it.name.as_str())) {
            return Ok(Self { headers, key: None, source: "--model-header", has_credential: true });
        }

        let Keys { header, variables, token } = Keys::of(provider);
        let sources = token.iter().filter(|_| settings.key.is_none()).chain(variables);
        let mut keys = sources.map(|&source| match &settings.key {
            Some(key) => (source, cleaned(key)),
            None => (source, variable(source)),
        });
        let Some((source, key)) = keys.find_map(|(source, key)| Some((source, key?))) else {
            let is_own_server = provider == OpenAi && settings.base_url_of(provider).is_some();
            if provider == Ollama || is_own_server {
                return Ok(Self {
                    headers,
                    key: None,
                    source: variables[0],
                    has_credential: false,
                });
            }
            let or_token = token.map(|it| format!(", or {it} to a token")).unwrap_or_default();
            return Err(format!("there is no key: set {}{or_token}", variables[0]));
        };
        let (name, value) = match header.filter(|_| Some(source) != token) {
            Some(name) => (HeaderName::from_static(name), key.clone()),
            None => (AUTHORIZATION, format!("Bearer {key}")),
        };
        let value = HeaderValue::from_str(&value).ok().filter(|_| key.is_ascii());
        let value = value.ok_or(format!("{source} holds characters that no key has"))?;
        // reqwest fills `authorization` from a URL's user and password.
        if name != AUTHORIZATION || url.username().is_empty() && url.password().is_none() {
            headers.insert(name, value);
        }
        Ok(Self { headers, key: Some(key), source, has_credential: true })
    }
}

/// A variable's value, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    cleaned(&env::var_os(name)?.to_string_lossy())
}

/// A key from a file may bring a line end or a byte-order mark along.
fn cleaned(text: &str) -> Option<String> {
    Some(text.trim_start_matches('\u{feff}').trim().to_owned()).filter(|it| !it.is_empty())
}

struct Keys {
    /// The header that takes a key, if it is not sent as a bearer token.
    header: Option<&'static str>,
    variables: &'static [&'static str],
    /// The variable for a bearer token, which comes before a key.
    token: Option<&'static str>,
}

impl Keys {
    fn of(provider: Provider) -> Self {
        let (header, variables, token): (_, &[_], _) = match provider {
            Gemini => (Some("x-goog-api-key"), &["GEMINI_API_KEY", "GOOGLE_API_KEY"], None),
            OpenAi => (None, &["OPENAI_API_KEY"], None),
            Anthropic => (Some("x-api-key"), &["ANTHROPIC_API_KEY"], None),
            OpenRouter => (None, &["OPENROUTER_API_KEY"], None),
            Ollama => (None, &["OLLAMA_API_KEY"], None),
            Azure => (Some("api-key"), &["AZURE_OPENAI_API_KEY"], Some("AZURE_OPENAI_AD_TOKEN")),
            Vertex => {
                (Some("x-goog-api-key"), &["GOOGLE_API_KEY"], Some("GOOGLE_OAUTH_ACCESS_TOKEN"))
            }
        };
        Self { header, variables, token }
    }
}
