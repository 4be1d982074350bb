//! Where a provider's requests go, and with what key.

use std::env;
use std::net::IpAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use crate::Provider::{self, Anthropic, Gemini, Ollama, OpenAi, OpenRouter};
use crate::{Secrets, Settings};

pub struct Route {
    /// Whose API is spoken there.
    pub api: Provider,
    /// It may hold credentials, so show [`Self::shown`] instead.
    pub url: Url,
    pub key: Option<String>,
    /// Where the key came from, or would.
    pub variable: &'static str,
}

impl Route {
    pub fn new(provider: Provider, model: &str, settings: &Settings) -> Result<Self, String> {
        let (home, variables) = defaults(provider);
        let base_url = settings.base_url_of(provider);
        let mut url = parse(base_url.unwrap_or(home))?;
        let path = url.path().trim_end_matches('/');
        let base = path.strip_suffix("/chat/completions").unwrap_or(path);
        let versioned = base.rsplit('/').next().is_some_and(|last| last.starts_with("v1"));
        let version = |default| if versioned { "" } else { default };
        // Ollama speaks OpenAI's API under /v1.
        let api = if provider == Ollama && versioned { OpenAi } else { provider };
        url.set_path(&match api {
            Gemini => {
                let model = model.strip_prefix("models/").unwrap_or(model);
                format!("{base}{}/models/{model}:generateContent", version("/v1beta"))
            }
            Anthropic => format!("{base}{}/messages", version("/v1")),
            OpenAi | OpenRouter => format!("{base}/chat/completions"),
            Ollama => format!("{base}/api/chat"),
        });

        let value_of = |variable| match &settings.key {
            Some(key) => key.clone(),
            None => env::var_os(variable).unwrap_or_default().to_string_lossy().into(),
        };
        // A key from a file may bring a line end or a byte-order mark along.
        let clean = |key: String| key.trim_start_matches('\u{feff}').trim().to_owned();
        let mut keys = variables.iter().map(|&variable| (variable, clean(value_of(variable))));
        let found = keys.find(|(_, key)| !key.is_empty());
        let optional = provider == Ollama || provider == OpenAi && base_url.is_some();
        match found {
            Some((variable, key)) if !key.bytes().all(|it| it == b' ' || it.is_ascii_graphic()) => {
                Err(format!("{variable} holds characters that no key has"))
            }
            Some((variable, key)) => Ok(Self { api, url, key: Some(key), variable }),
            None if optional => Ok(Self { api, url, key: None, variable: variables[0] }),
            None => Err(format!("there is no key: set {}", variables[0])),
        }
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let key = self.key.clone().and_then(|key| match self.api {
            Gemini => Some(("x-goog-api-key", key)),
            Anthropic => Some(("x-api-key", key)),
            // reqwest fills this header from the URL.
            _ if !self.url.username().is_empty() || self.url.password().is_some() => None,
            _ => Some(("authorization", format!("Bearer {key}"))),
        });
        let version = (self.api == Anthropic).then(|| ("anthropic-version", "2023-06-01".into()));
        key.into_iter().chain(version).collect()
    }

    /// The address without its credentials and query.
    pub fn shown(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn secrets(&self) -> Secrets {
        let password = self.url.password().unwrap_or_default();
        let basic = STANDARD.encode(decoded(&format!("{}:{password}", self.url.username())));
        let mut secrets = Secrets::with([basic].into_iter().chain(self.key.clone()).collect());
        secrets.hide_in_command(self.url.as_str());
        for pair in self.url.query().unwrap_or_default().split('&') {
            let value = pair.split_once('=').map_or(pair, |(_, value)| value);
            secrets.add_possible(value);
            secrets.add_possible(&decoded(value));
        }
        secrets
    }

    pub fn is_local(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host.parse().map_or(host == "localhost", |address: IpAddr| address.is_loopback())
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

/// The address, and the variables that may hold the key.
fn defaults(provider: Provider) -> (&'static str, &'static [&'static str]) {
    match provider {
        Gemini => {
            ("https://generativelanguage.googleapis.com", &["GEMINI_API_KEY", "GOOGLE_API_KEY"])
        }
        OpenAi => ("https://api.openai.com/v1", &["OPENAI_API_KEY"]),
        Anthropic => ("https://api.anthropic.com", &["ANTHROPIC_API_KEY"]),
        OpenRouter => ("https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
        Ollama => ("http://localhost:11434", &["OLLAMA_API_KEY"]),
    }
}

/// The error does not repeat the text, which may hold a password.
fn parse(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("the base URL is not an address such as http://localhost:8000/v1".into())
}
