//! A model behind a provider's API.

mod complaint;
mod options;
mod reply;
mod request;
mod route;

use std::error::Error;
use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ReasoningEffort};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget, webc};
use reqwest::redirect::Policy;
use serde_json::Value;

use crate::attempt::{Attempt, Failure, MAX_REPLY_BYTES, Retry, too_large};
use crate::{ModelError, Provider, Reply, Request, Settings};
use complaint::{Complaint, readable};
use route::Route;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Hosted {
    client: Client,
    route: Route,
    target: ServiceTarget,
    options: ChatOptions,
    /// Until it has, a failure is more likely a wrong address than an outage.
    has_answered: AtomicBool,
}

impl Hosted {
    pub fn open(provider: Provider, model: &str, settings: &Settings) -> Result<Self, String> {
        let route = Route::new(provider, model, settings)?;
        let options = options::chat_options(route.api, model, &settings.options)?;
        let client = Client::builder().with_reqwest(http(&route)?).build();
        let client = client.map_err(|error| error.to_string())?;
        let target = target(&route, model);
        Ok(Self { client, route, target, options, has_answered: AtomicBool::new(false) })
    }

    pub fn secrets(&self) -> Vec<String> {
        self.route.secrets()
    }

    fn read(&self, body: &Value, request: &Request) -> Result<Reply, Failure> {
        if let Some(complaint) = Complaint::within(body) {
            return self.heed(&complaint, request);
        }
        let text = body.to_string();
        if text.len() > MAX_REPLY_BYTES {
            return Err(too_large());
        }
        let reply =
            reply::read(self.route.api, body, request).ok_or_else(|| self.no_reply(&text))?;
        self.has_answered.store(true, Ordering::Relaxed);
        Ok(reply)
    }

    fn heed(&self, complaint: &Complaint, request: &Request) -> Result<Reply, Failure> {
        self.has_answered.store(true, Ordering::Relaxed);
        match complaint.unparsed_call().filter(|_| !request.tools.is_empty()) {
            Some(written) => Ok(reply::unparsed_call(self.route.api, written, request)),
            None => Err(complaint.failure(&self.route)),
        }
    }

    fn no_reply(&self, body: &str) -> Failure {
        let what = format!("{} sent something other than a model's reply", self.route.shown());
        self.mishap(what).quoting(readable(body))
    }

    fn unreachable(&self, error: reqwest::Error) -> Failure {
        let (connecting, error, url) =
            (error.is_connect(), error.without_url(), self.route.shown());
        let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let failure = match (connecting, self.has_answered.load(Ordering::Relaxed)) {
            (true, false) => Failure::lasting(ModelError::Refused, format!("cannot reach {url}")),
            (true, true) => Failure::passing(format!("cannot reach {url}")),
            (false, _) => self.mishap(format!("the connection to {url} broke")),
        };
        failure.quoting(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

impl Attempt for Hosted {
    const RETRIES: u32 = 8;
    const FIRST_WAIT: Duration = Duration::from_millis(250);

    async fn attempt(&self, request: &Request) -> Result<Reply, Failure> {
        let chat = request::chat_request(self.route.api, request);
        let error =
            match self.client.exec_chat(self.target.clone(), chat, Some(&self.options)).await {
                Ok(reply) => {
                    return self.read(&reply.captured_raw_body.unwrap_or_default(), request);
                }
                Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
                    return self.read(&response_body, request);
                }
                Err(genai::Error::WebModelCall { webc_error, .. }) => webc_error,
                Err(error) => return Err(unsendable(&error)),
            };
        match error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                self.heed(&Complaint::new(status, *headers, body), request)
            }
            // It may be JSON under another content type.
            webc::Error::ResponseFailedNotJson { body, .. }
            | webc::Error::ResponseFailedInvalidJson { body, .. } => {
                self.read(&serde_json::from_str(&body).map_err(|_| self.no_reply(&body))?, request)
            }
            webc::Error::Reqwest(error) => Err(self.unreachable(error)),
            webc::Error::JsonValueExt(error) => Err(unsendable(&error)),
        }
    }

    fn mishap(&self, what: String) -> Failure {
        let mut failure = Failure::passing(what);
        if !self.has_answered.load(Ordering::Relaxed) {
            failure.retry = Retry::Briefly;
        }
        failure
    }
}

fn unsendable(error: &dyn Error) -> Failure {
    Failure::lasting(ModelError::Refused, "the request cannot be made").quoting(error.to_string())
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
fn target(route: &Route, model: &str) -> ServiceTarget {
    let adapter = match route.api {
        Provider::Gemini => AdapterKind::Gemini,
        Provider::OpenAi => AdapterKind::OpenAI,
        Provider::Anthropic => AdapterKind::Anthropic,
        Provider::OpenRouter => AdapterKind::OpenRouter,
        Provider::Ollama => AdapterKind::Ollama,
    };
    // genai drops all up to the first `::`, and takes an ending such as `-high` for an effort.
    // Only Ollama, where it heeds no ending, is sent this name and not the one in URL or options.
    let has_ending =
        route.api != Provider::Ollama && ReasoningEffort::from_model_name(model).0.is_some();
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
