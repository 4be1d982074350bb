//! The routes. openapi.rs describes them.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::rejection::PathRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use serde::de::DeserializeOwned;
use serde_json::json;
use strum::VariantArray;
use tokio::sync::{mpsc, oneshot};

use crate::auth::HEALTH;
use crate::call::{Arguments, Call, EpisodeSeed, Function, Returned, awaited};
use crate::lanes::OneShot;
use crate::metrics::Metrics;
use crate::response::{ApiError, json};
use crate::sessions::Sessions;
use crate::{Settings, openapi};

/// For a request's head, and again for its body.
pub const READ_TIME: Duration = Duration::from_secs(30);

/// What all front threads share.
pub struct Shared {
    pub name: String,
    pub functions: Vec<&'static str>,
    pub settings: Settings,
    pub sessions: Arc<Sessions>,
    pub metrics: Metrics,
}

/// What the routes of one front thread use.
struct Api {
    shared: Arc<Shared>,
    quick_lane: mpsc::Sender<OneShot>,
}

type Context = State<Arc<Api>>;
type SessionId = Result<Path<String>, PathRejection>;

pub fn router(shared: Arc<Shared>, quick_lane: mpsc::Sender<OneShot>) -> Router {
    let mut router = Router::new()
        .route(HEALTH, get(async || json(&json!({ "status": "ok" }))))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(async || json(&openapi::document())))
        .route("/v1/harness", get(harness))
        .route("/v1/sessions", post(open_session))
        .route("/v1/sessions/{id}", delete(close_session));
    for &function in Function::VARIANTS {
        let name = function.name();
        let in_session = move |api, id, body| in_session(api, id, function, body);
        router = router
            .route(&format!("/v1/{name}"), post(move |api, body| one_shot(api, function, body)))
            .route(&format!("/v1/sessions/{{id}}/{name}"), post(in_session));
    }
    router
        .fallback(async || ApiError::NoRoute)
        .method_not_allowed_fallback(async || ApiError::WrongMethod)
        .layer(DefaultBodyLimit::disable())
        .with_state(Arc::new(Api { shared, quick_lane }))
}

async fn metrics(State(api): Context) -> impl IntoResponse {
    let Shared { metrics, sessions, .. } = &*api.shared;
    ([(CONTENT_TYPE, Metrics::CONTENT_TYPE)], metrics.text(sessions.count()))
}

async fn harness(State(api): Context) -> Response {
    json(&json!({ "name": api.shared.name, "functions": api.shared.functions }))
}

async fn one_shot(
    State(api): Context,
    function: Function,
    body: Bytes,
) -> Result<Response, ApiError> {
    let (call, episode) = api.read_call(function, &body)?;
    let (reply, answer) = oneshot::channel();
    let one_shot = OneShot { call, episode: episode.unwrap_or_default(), reply };
    api.quick_lane.try_send(one_shot).map_err(|_| ApiError::QueueFull)?;
    api.answer(function, awaited(answer).await)
}

async fn open_session(State(api): Context, body: Bytes) -> Result<Response, ApiError> {
    let episode = parse(&body)?;
    let Shared { metrics, sessions, .. } = &*api.shared;
    let id = sessions.open(episode).await.inspect_err(|error| metrics.error(error))?;
    Ok((StatusCode::CREATED, json(&json!({ "id": id }))).into_response())
}

async fn in_session(
    State(api): Context,
    id: SessionId,
    function: Function,
    body: Bytes,
) -> Result<Response, ApiError> {
    let Path(id) = id.map_err(|_| ApiError::NoSession)?;
    let (call, None) = api.read_call(function, &body)? else {
        return Err(ApiError::BadRequest("a session gets `seed` and `seat` when it opens".into()));
    };
    api.answer(function, api.shared.sessions.call(&id, call).await)
}

async fn close_session(State(api): Context, id: SessionId) -> Result<StatusCode, ApiError> {
    let Path(id) = id.map_err(|_| ApiError::NoSession)?;
    api.shared.sessions.close(&id).await.map(|()| StatusCode::NO_CONTENT)
}

impl Api {
    fn read_call(
        &self,
        function: Function,
        body: &[u8],
    ) -> Result<(Call, Option<EpisodeSeed>), ApiError> {
        let arguments: Arguments = parse(body)?;
        if !function.is_among(&self.shared.functions) {
            return Err(ApiError::NoFunction(function.name()));
        }
        arguments.of(function)
    }

    fn answer(
        &self,
        function: Function,
        result: Result<Returned, ApiError>,
    ) -> Result<Response, ApiError> {
        let answer = result.inspect_err(|error| self.shared.metrics.error(error))?;
        self.shared.metrics.call(function);
        Ok(json(&answer))
    }
}

/// Reads the whole body, so that no route waits for a client.
pub async fn receive(request: Request<Incoming>, limit: usize) -> Result<Request<Body>, ApiError> {
    let (head, body) = request.into_parts();
    if body.size_hint().lower() > limit as u64 {
        return Err(ApiError::TooLarge { limit });
    }
    match tokio::time::timeout(READ_TIME, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(Request::from_parts(head, collected.to_bytes().into())),
        Ok(Err(it)) if it.is::<LengthLimitError>() => Err(ApiError::TooLarge { limit }),
        Ok(Err(error)) => Err(ApiError::BadRequest(error.to_string())),
        Err(_) => Err(ApiError::SlowBody),
    }
}

/// The body is JSON whatever its content type, which `curl -d` gets wrong.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let text = if text.is_empty() { b"{}" } else { text };
    // serde would take an array for the fields in their order.
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(ApiError::BadRequest("the body must be a JSON object".into()));
    }
    serde_json::from_slice(text)
        .map_err(|error| ApiError::BadRequest(format!("the body's JSON does not fit: {error}")))
}
