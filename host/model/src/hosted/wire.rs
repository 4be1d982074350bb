//! Sends a request, and brings back the body that answers it.

use std::error::Error;
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ReasoningEffort};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget, webc};
use reqwest::redirect::Policy;
use serde_json::Value;

use super::complaint::Complaint;
use super::route::Route;
use super::{ollama, options, request};
use crate::{Provider, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub enum Wire {
    Genai(Client, Box<(ServiceTarget, ChatOptions)>),
    /// With the fields that every request has.
    Ollama(reqwest::Client, Value),
}

/// Why there is no body to read a reply from.
pub enum SendError {
    Complaint(Box<Complaint>),
    NotJson(String),
    Connection(reqwest::Error),
    Unsendable(String),
}

impl Wire {
    pub fn new(route: &Route, model: &str, given: &[(String, String)]) -> Result<Self, String> {
        let (options, http) = (options::chat_options(route.api, model, given)?, http(route)?);
        let adapter = match route.api {
            Provider::Gemini => AdapterKind::Gemini,
            Provider::OpenAi => AdapterKind::OpenAI,
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenRouter => AdapterKind::OpenRouter,
            Provider::Ollama => return Ok(Self::Ollama(http, options.extra_body.into())),
        };
        let client = Client::builder().with_reqwest(http).build().map_err(|it| it.to_string())?;
        Ok(Self::Genai(client, Box::new((target(route, adapter, model), options))))
    }

    pub async fn send(&self, route: &Route, request: &Request) -> Result<Value, SendError> {
        let body = match self {
            Self::Genai(client, setup) => {
                let (target, options) = &**setup;
                let chat = request::chat_request(route.api, request);
                match client.exec_chat(target.clone(), chat, Some(options)).await {
                    Ok(reply) => reply.captured_raw_body.unwrap_or_default(),
                    Err(error) => body_in(error)?,
                }
            }
            Self::Ollama(http, options) => {
                post(http, route, ollama::body(request, options)).await?
            }
        };
        Complaint::within(&body).map_or(Ok(body), |it| Err(SendError::Complaint(it.into())))
    }
}

async fn post(http: &reqwest::Client, route: &Route, body: Value) -> Result<Value, SendError> {
    let headers = route.headers().into_iter().chain([("content-type", "application/json".into())]);
    let post = headers.fold(http.post(route.url.clone()), |it, (name, text)| it.header(name, text));
    let response = post.body(body.to_string()).send().await.map_err(SendError::Connection)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = response.text().await.map_err(SendError::Connection)?;
    match status.is_success() {
        true => parsed(body),
        false => Err(SendError::Complaint(Complaint::new(status, headers, body).into())),
    }
}

/// genai fails on some bodies that we can read.
fn body_in(error: genai::Error) -> Result<Value, SendError> {
    let error = match error {
        genai::Error::ChatResponseGeneration { response_body, .. } => return Ok(*response_body),
        genai::Error::WebModelCall { webc_error, .. } => webc_error,
        error => return Err(SendError::Unsendable(error.to_string())),
    };
    match error {
        webc::Error::ResponseFailedStatus { status, body, headers } => {
            Err(SendError::Complaint(Complaint::new(status, *headers, body).into()))
        }
        // It may be JSON under another content type.
        webc::Error::ResponseFailedNotJson { body, .. }
        | webc::Error::ResponseFailedInvalidJson { body, .. } => parsed(body),
        webc::Error::Reqwest(error) => Err(SendError::Connection(error)),
        webc::Error::JsonValueExt(error) => Err(SendError::Unsendable(error.to_string())),
    }
}

fn parsed(body: String) -> Result<Value, SendError> {
    serde_json::from_str(&body).map_err(|_| SendError::NotJson(body))
}

fn http(route: &Route) -> Result<reqwest::Client, String> {
    // A redirect would take the key along, and a small compressed body can fill the memory.
    let mut http = reqwest::Client::builder().redirect(Policy::none()).no_gzip();
    http = http.connect_timeout(CONNECT_TIMEOUT);
    http = http.user_agent(concat!("roundpen/", env!("CARGO_PKG_VERSION")));
    if route.is_local() {
        http = http.no_proxy();
        if route.url.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where there are none.
            http = http.tls_certs_only([]);
        }
    }
    http.build()
        .map_err(|error| format!("cannot set up HTTPS: {}", error.source().unwrap_or(&error)))
}

/// Leaves genai nothing to infer: not the API, the address, the key or a setting from the name.
fn target(route: &Route, adapter: AdapterKind, model: &str) -> ServiceTarget {
    // genai drops all up to the first `::`, and takes an ending such as `-high` for an effort.
    // The name that is sent is the one in the URL or the options.
    let has_ending = ReasoningEffort::from_model_name(model).0.is_some();
    let name = format!("::{model}{}", if has_ending { "-" } else { "" });
    ServiceTarget {
        endpoint: Endpoint::from_owned(route.shown()),
        auth: AuthData::RequestOverride {
            url: route.url.to_string(),
            headers: route.headers().into(),
        },
        model: ModelIden::new(adapter, name),
    }
}
