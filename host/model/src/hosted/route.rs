//! Where a provider's requests go, and in which API.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::access::{Access, variable};
use super::api::Api;
use super::options::Options;
use super::vertex;
use crate::Provider::{self, Anthropic, Azure, Gemini, Ollama, OpenAi, OpenRouter, Vertex};
use crate::{Secrets, Settings};

const CHAT: &str = "/chat/completions";
const RESPONSES: &str = "/responses";

#[derive(Clone)]
pub struct Route {
    pub provider: Provider,
    pub api: Api,
    /// It may hold credentials, so show [`Self::shown`] instead.
    pub url: Url,
    pub access: Access,
}

impl Route {
    pub fn new(provider: Provider, model: &str, settings: &Settings) -> Result<Self, String> {
        let mut url = match settings.base_url_of(provider) {
            Some(given) => parse(given)?,
            None => parse(&home(provider)?)?,
        };
        let access = Access::new(provider, &url, settings)?;
        let path = url.path().trim_end_matches('/');
        let base = path.strip_suffix(CHAT).or(path.strip_suffix(RESPONSES)).unwrap_or(path);
        let versioned = base.rsplit('/').next().is_some_and(|last| last.starts_with("v1"));
        let api = match provider {
            OpenAi | Azure => openai_api(provider, &url, settings),
            OpenRouter => Api::OpenRouter,
            Anthropic => Api::Anthropic,
            Vertex if model.starts_with("claude") => Api::Anthropic,
            Gemini | Vertex => Api::Gemini,
            // Ollama speaks OpenAI's API under /v1.
            Ollama if versioned => Api::Chat,
            Ollama => Api::Ollama,
        };
        let version = match (provider, api) {
            _ if versioned || base.contains("/projects/") => "",
            (_, Api::Anthropic) => "/v1",
            // Names such as `gemini-flash-latest` do not exist in `v1`.
            (Gemini, _) => "/v1beta",
            (Vertex, _) => "/v1beta1",
            (Azure, _) if base.is_empty() => "/openai/v1",
            _ => "",
        };
        let mut base = format!("{base}{version}");
        if provider == Vertex {
            base = vertex::publisher(&base, api, &access)?;
        }
        let model = model.strip_prefix("models/").unwrap_or(model);
        url.set_path(&match api {
            Api::Chat | Api::OpenRouter => base + CHAT,
            Api::Responses => base + RESPONSES,
            Api::Anthropic if provider == Vertex => {
                format!("{base}/models/{model}:streamRawPredict")
            }
            Api::Anthropic => format!("{base}/messages"),
            Api::Gemini => format!("{base}/models/{model}:streamGenerateContent"),
            Api::Ollama => format!("{base}/api/chat"),
        });
        if api == Api::Gemini {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        Ok(Self { provider, api, url, access })
    }

    /// The Responses API of a server that is asked for Chat Completions.
    pub fn to_responses(&self) -> Option<Self> {
        let base = self.url.path().strip_suffix(CHAT).filter(|_| self.api == Api::Chat)?;
        let mut route = Self { api: Api::Responses, ..self.clone() };
        route.url.set_path(&format!("{base}{RESPONSES}"));
        Some(route)
    }

    /// The address without its credentials and query.
    pub fn shown(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn secrets(&self) -> Secrets {
        let password = self.url.password().unwrap_or_default();
        let basic = STANDARD.encode(decoded(&format!("{}:{password}", self.url.username())));
        let mut secrets =
            Secrets::with([basic].into_iter().chain(self.access.key.clone()).collect());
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

fn home(provider: Provider) -> Result<String, String> {
    const ENDPOINT: &str = "AZURE_OPENAI_ENDPOINT";
    Ok(match provider {
        Gemini => "https://generativelanguage.googleapis.com".into(),
        OpenAi => "https://api.openai.com/v1".into(),
        Anthropic => "https://api.anthropic.com".into(),
        OpenRouter => "https://openrouter.ai/api/v1".into(),
        Ollama => "http://localhost:11434".into(),
        Azure => variable(ENDPOINT).ok_or(format!("there is no address: set {ENDPOINT}"))?,
        Vertex => vertex::home()?,
    })
}

/// OpenAI's newer models take tools only in the Responses API, which most other servers lack.
fn openai_api(provider: Provider, url: &Url, settings: &Settings) -> Api {
    let path = url.path().trim_end_matches('/');
    let is_openais =
        format!(".{}", url.host_str().unwrap_or_default()).ends_with(".api.openai.com");
    // Azure's older addresses, which name a deployment, have only Chat Completions.
    let has_responses = is_openais || provider == Azure && !path.contains("/deployments/");
    let wants_chat = path.ends_with(CHAT) || Options::need_chat(&settings.options);
    if path.ends_with(RESPONSES) || has_responses && !wants_chat {
        Api::Responses
    } else {
        Api::Chat
    }
}

/// The error does not repeat the text, which may hold a password.
fn parse(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("the base URL is not an address such as http://localhost:8000/v1".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing is sent.
    #[test]
    fn openai_itself_gets_the_responses_api_unless_the_address_or_an_option_needs_the_other() {
        let (openai, europe) = ("https://api.openai.com/v1", "https://eu.api.openai.com/v1");
        let (chat, other) = (format!("{openai}{CHAT}"), "https://notapi.openai.com/v1");
        for (base_url, option, expected) in [
            (None, "temperature", format!("{openai}{RESPONSES}")),
            (Some(europe), "temperature", format!("{europe}{RESPONSES}")),
            (None, "seed", chat.clone()),
            (Some(&*chat), "temperature", chat.clone()),
            (Some(other), "temperature", format!("{other}{CHAT}")),
        ] {
            let settings = Settings {
                base_url: base_url.map(String::from),
                key: Some("key".into()),
                options: vec![(option.into(), "1".into())],
                ..Settings::default()
            };
            assert_eq!(Route::new(OpenAi, "gpt-6-sol", &settings).unwrap().shown(), expected);
        }
    }
}
