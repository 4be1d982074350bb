//! Responses in JSON, and the errors that they can tell of.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use roundpen_arena::{Error, clip};
use serde::Serialize;
use serde_json::json;

pub fn json(value: &impl Serialize) -> Response {
    let text = serde_json::to_vec(value).expect("its keys are strings");
    ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], text).into_response()
}

pub enum ApiError {
    BadRequest(String),
    Unauthorized,
    Forbidden,
    NoRoute,
    NoSession,
    WrongMethod,
    SlowBody,
    TooLarge { limit: usize },
    QueueFull,
    TooManySessions { limit: usize },
    NoFunction(&'static str),
    Failed(Error),
}

impl ApiError {
    pub fn internal(what: &str, cause: impl std::fmt::Display) -> Self {
        Self::Failed(roundpen_arena::HostError::because(what, cause).into())
    }

    fn parts(&self) -> (u16, String, String) {
        let (status, kind, message) = match self {
            // The text is cut, because serde's errors quote the request.
            Self::BadRequest(why) => (400, "bad-request", clip(why, 1 << 10).into_owned()),
            Self::Unauthorized => {
                (401, "unauthorized", "send the token as `Authorization: Bearer TOKEN`".into())
            }
            Self::Forbidden => {
                let why = "without a token, the server answers no web page, and no Host but \
                    localhost or a loopback address";
                (403, "forbidden", why.into())
            }
            Self::NoRoute => (404, "no-route", "/openapi.json lists the routes".into()),
            Self::NoSession => {
                let why = "there is no such session; one ends when it is deleted, has been idle \
                    for too long, or has had a fault";
                (404, "no-session", why.into())
            }
            Self::WrongMethod => (405, "wrong-method", "the Allow header has the methods".into()),
            Self::SlowBody => (408, "slow-body", "the body took too long to arrive".into()),
            Self::TooLarge { limit } => {
                (413, "too-large", format!("the body is larger than the limit of {limit} bytes"))
            }
            Self::QueueFull => (429, "queue-full", "too many calls are waiting".into()),
            Self::TooManySessions { limit } => {
                (429, "too-many-sessions", format!("the limit of {limit} sessions is reached"))
            }
            Self::NoFunction(function) => {
                (501, "no-function", format!("the harness has no function {function}"))
            }
            Self::Failed(Error::Host(error)) => (500, "internal", error.to_string()),
            Self::Failed(Error::Guest(fault)) => {
                return (422, fault.kind.to_string(), fault.message.clone());
            }
        };
        (status, kind.into(), message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (status, kind, message) = self.parts();
        let (blame, header) = match status {
            401 => ("client", Some((WWW_AUTHENTICATE, "Bearer"))),
            422 | 501 => ("harness", None),
            429 => ("server", Some((RETRY_AFTER, "1"))),
            500 => ("server", None),
            _ => ("client", None),
        };
        let error = json!({ "error": { "kind": kind, "blame": blame, "message": message } });
        let mut response = json(&error);
        *response.status_mut() = StatusCode::from_u16(status).expect("each is a status");
        response.headers_mut().extend(header.map(|(it, to)| (it, HeaderValue::from_static(to))));
        response
    }
}
