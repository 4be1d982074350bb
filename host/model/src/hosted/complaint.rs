//! What a server's error means, and whether to try again.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::route::Route;
use crate::ModelError::{Outage, Refused, TooLong};
use crate::attempt::{AttemptError, Retry};

// No status tells these apart, so they are known by the providers' words, in lower case.
const TOO_LONG: [&str; 13] = [
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "string_above_max_length",
    "string_too_long",
    "input token count",
    "maximum model length",
    "maximum prompt length",
    "request too large",
];
const NO_CREDIT: [&str; 3] = ["insufficient_quota", "credit balance", "limit: 0,"];
const DAILY: [&str; 3] = ["perday", "per day", "per-day"];
/// OpenAI and Anthropic overrule what a status suggests with this header.
const SHOULD_RETRY: &str = "x-should-retry";

pub struct Complaint {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
    /// The innermost object, or null if the body is not JSON.
    error: Value,
}

impl Complaint {
    pub fn new(status: StatusCode, headers: HeaderMap, body: String) -> Self {
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let error = error_in(&json).unwrap_or(&json).clone();
        Self { status, headers, body, error }
    }

    /// Streams and gateways send their status before they know the outcome, and the error later.
    pub fn within(body: &Value) -> Option<Self> {
        // Gemini tells of these as it would of a reply that was cut off, yet they last.
        let reason = &body["candidates"][0]["finishReason"];
        if reason == "PUP_LIMITED_DISABLED" || reason == "MISSING_THOUGHT_SIGNATURE" {
            return Some(Self::new(StatusCode::BAD_REQUEST, HeaderMap::new(), reason.to_string()));
        }
        let error = error_in(body)?;
        let is_kind = |words: &[&str]| {
            let mut kinds = ["code", "type"].into_iter().filter_map(|field| error[field].as_str());
            kinds.any(|kind| words.iter().any(|word| kind.contains(word)))
        };
        let status = match error["code"].as_u64() {
            Some(code @ 400..600) => StatusCode::from_u16(code as u16).ok()?,
            _ if is_kind(&["rate_limit"]) => StatusCode::TOO_MANY_REQUESTS,
            _ if is_kind(&["invalid_", "_policy"]) => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        };
        // The rest of the body may repeat the prompt, whose words say nothing of the error.
        Some(Self::new(status, HeaderMap::new(), json!({ "error": error }).to_string()))
    }

    /// What the model wrote, if the complaint is that it is no tool call.
    pub fn unparsed_call(&self) -> Option<&str> {
        let ollama = self.error.as_str().filter(|it| it.starts_with("error parsing tool call"));
        ollama.or(self.error["failed_generation"].as_str())
    }

    /// Whether a content filter stopped a reply that the server had begun.
    pub fn is_filtered_reply(&self) -> bool {
        self.status == StatusCode::OK && self.error["code"] == "content_filter"
    }

    /// Whether it refuses the request itself, with these words.
    pub fn refuses(&self, words: &str) -> bool {
        matches!(self.status.as_u16(), 400 | 404 | 422) && self.body.contains(words)
    }

    /// Whether it points at this field of the request.
    pub fn is_about(&self, field: &str) -> bool {
        self.error["param"] == field
    }

    pub fn failure(&self, route: &Route) -> AttemptError {
        let body = self.body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        let (status, variable) = (self.status.as_u16(), route.access.source);
        let permanent =
            |kind, what: &str| AttemptError::permanent(kind, format!("{what} (HTTP {status})"));
        let failure = match status {
            300..=399 => {
                let place = self.header("location").and_then(|it| it.split('?').next());
                let place = place.unwrap_or_default();
                return permanent(Refused, "redirects are not followed").quoting(place);
            }
            401 | 403 if !route.access.has_credential => {
                permanent(Refused, &format!("access was refused, and {variable} is not set"))
            }
            _ if matches!(status, 401 | 403) || says(&["api_key_invalid", "api key not valid"]) => {
                permanent(Refused, &format!("access was refused: check {variable}"))
            }
            404 | 405 => permanent(
                Refused,
                &format!("check the model's name, and the URL {}", route.shown()),
            ),
            _ if status == 402 || says(&NO_CREDIT) => {
                permanent(Refused, "the account has no credit or quota")
            }
            429 if says(&DAILY) && self.asked_in_headers().is_none() => {
                permanent(Outage, "the day's quota is used up")
            }
            // Gemini's limit on tokens a minute is worded much like its limit on a prompt.
            429 if !says(&["request too large"]) => self.transient("the rate limit is reached"),
            _ if status == 413 || says(&TOO_LONG) => {
                permanent(TooLong, "the request is too long for the model")
            }
            200 | 408 | 409 | 425 | 500 | 502.. => self.transient("the server failed"),
            _ if self.header(SHOULD_RETRY) == Some("true") => self.transient("the server failed"),
            _ => permanent(Refused, "the request was refused"),
        };
        failure.quoting(self.message())
    }

    fn transient(&self, what: &str) -> AttemptError {
        let mut failure =
            AttemptError::transient(format!("{what} (HTTP {})", self.status.as_u16()));
        let mut details = self.error["details"].as_array().into_iter().flatten();
        let delay = details.find_map(|it| seconds(it["retryDelay"].as_str()?.strip_suffix('s')?));
        failure.retry = match self.header(SHOULD_RETRY) {
            Some("false") => Retry::Never,
            _ => self.asked_in_headers().or(delay).map_or(Retry::Soon, Retry::After),
        };
        failure
    }

    fn asked_in_headers(&self) -> Option<Duration> {
        if let Some(thousandfold) = self.header("retry-after-ms").and_then(seconds) {
            return Some(thousandfold / 1000);
        }
        let text = self.header("retry-after")?;
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until))
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    fn message(&self) -> String {
        let error = &self.error;
        let message =
            [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        // OpenRouter's own message says only that the host behind it failed.
        match (message, error["metadata"]["raw"].as_str()) {
            (Some(message), Some(cause)) => format!("{message}: {cause}"),
            (Some(message), None) => message.into(),
            (None, _) if error.is_null() => readable(&self.body).into(),
            // Written anew, so that no escape disguises a key.
            (None, _) => error.to_string(),
        }
    }
}

/// The title of a web page, and any other text whole.
pub fn readable(body: &str) -> &str {
    let title = body.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    title.map_or(body, |(title, _)| title)
}

fn error_in(body: &Value) -> Option<&Value> {
    let places = [body, &body[0], &body["choices"][0], &body["response"]];
    let error = places.into_iter().map(|place| &place["error"]).find(|error| !error.is_null());
    error.or((body["type"] == "error" || body["object"] == "error").then_some(body))
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse().ok().filter(|it: &f64| *it >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
