//! Sends a request, and receives what answers it within the limits on silence and size.

use std::error::Error;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::api::{Api, Progress};
use super::complaint::Complaint;
use super::events::Events;
use super::json::size;
use super::route::Route;
use crate::attempt::MAX_REPLY_BYTES;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A model may think unseen behind keep-alive messages, but so may a stuck server send them.
/// They hold a stream open for this many timeouts.
const KEPT_ALIVE_TIMEOUTS: u32 = 6;
/// An event takes some 250 bytes to bring one token, so this is about a million tokens.
const MAX_STREAM_BYTES: usize = 16 * MAX_REPLY_BYTES;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// The waits for the counts that follow a finished reply, and for the end of a closed stream,
/// without which the connection cannot be used again.
const WAIT_FOR_COUNTS: Duration = Duration::from_secs(10);
const WAIT_FOR_END: Duration = Duration::from_millis(100);

/// Why there is no body to read a reply from.
pub enum SendError {
    Complaint(Box<Complaint>),
    NoReply(String),
    Connection(reqwest::Error),
    Silent,
    /// Only keep-alive messages came for this long.
    Stalled(Duration),
    /// The stream ended before the reply did.
    Unfinished,
    TooLarge,
}

pub struct Wire(Client);

impl Wire {
    pub fn new(route: &Route) -> Result<Self, String> {
        // A redirect would take the key along, and a small compressed body can fill the memory.
        let mut http = Client::builder().redirect(Policy::none()).no_gzip();
        http = http.connect_timeout(CONNECT_TIMEOUT);
        http = http.user_agent(concat!("roundpen/", env!("CARGO_PKG_VERSION")));
        if route.is_local() {
            http = http.no_proxy();
            if route.url.scheme() == "http" {
                // Loading the system's certificates takes time, and fails where there are none.
                http = http.tls_certs_only([]);
            }
        }
        let failed =
            |it: reqwest::Error| format!("cannot set up HTTPS: {}", it.source().unwrap_or(&it));
        http.build().map(Self).map_err(failed)
    }

    /// `reply` becomes the body of an unstreamed reply. After a failure it is what had arrived.
    pub async fn exchange(
        &self,
        route: &Route,
        request: &Value,
        patience: Duration,
        reply: &mut Value,
    ) -> Result<(), SendError> {
        let post = self.0.post(route.url.clone()).headers(route.access.headers.clone());
        let sent = timeout(patience, post.body(request.to_string()).send()).await;
        let response = sent.map_err(|_| SendError::Silent)?.map_err(SendError::Connection)?;
        if !response.status().is_success() {
            return Err(SendError::Complaint(complaint_in(response, patience).await.into()));
        }
        let mut stream = Stream { api: route.api, reply, progress: Progress::Unfinished };
        match stream.receive(response, patience).await {
            Err(SendError::TooLarge) => Err(SendError::TooLarge),
            // The reply is paid for and whole, and only its counts may be lost.
            Err(_) if stream.progress >= Progress::Finished => Ok(()),
            outcome => outcome,
        }
    }
}

struct Stream<'a> {
    api: Api,
    reply: &'a mut Value,
    progress: Progress,
}

impl Stream<'_> {
    async fn receive(
        &mut self,
        mut response: Response,
        patience: Duration,
    ) -> Result<(), SendError> {
        let (mut events, mut received) = (Events::new(self.api), 0);
        let (mut last_size, mut last_grew) = (size(self.reply), Instant::now());
        while self.progress != Progress::Closed {
            let is_finished = self.progress == Progress::Finished;
            let patience = if is_finished { patience.min(WAIT_FOR_COUNTS) } else { patience };
            let chunk = timeout(patience, response.chunk()).await.map_err(|_| SendError::Silent)?;
            let Some(bytes) = chunk.map_err(SendError::Connection)? else {
                return self.end(events);
            };
            received += bytes.len();
            self.absorb(events.feed(&bytes))?;
            let (size, longest) = (size(self.reply), patience.saturating_mul(KEPT_ALIVE_TIMEOUTS));
            if size.max(events.held()) > MAX_REPLY_BYTES || received > MAX_STREAM_BYTES {
                return Err(SendError::TooLarge);
            } else if size != last_size {
                (last_size, last_grew) = (size, Instant::now());
            } else if last_grew.elapsed() > longest {
                return Err(SendError::Stalled(longest));
            }
        }
        let _ = timeout(WAIT_FOR_END, response.chunk()).await;
        Ok(())
    }

    fn absorb(&mut self, events: Vec<String>) -> Result<(), SendError> {
        for event in events {
            let progress = match event.trim() {
                _ if self.progress == Progress::Closed => break,
                "[DONE]" if matches!(self.api, Api::Chat | Api::OpenRouter) => Progress::Closed,
                // Gateways add it to other APIs' streams too, where it proves nothing.
                "[DONE]" => continue,
                event => {
                    let json = parsed(event)?;
                    // A failed response holds the counts of what it used.
                    if json["response"]["usage"].is_object() {
                        self.reply["usage"] = json["response"]["usage"].clone();
                    }
                    self.api.dialect().absorb(self.reply, &unless_error(json)?)
                }
            };
            self.progress = self.progress.max(progress);
        }
        Ok(())
    }

    fn end(&mut self, mut events: Events) -> Result<(), SendError> {
        match (self.absorb(events.finish()), events.whole()) {
            (_, Some(whole)) => parsed(whole).and_then(unless_error).map(|body| *self.reply = body),
            (Err(error @ SendError::Complaint(_)), _) => Err(error),
            _ if self.progress == Progress::Unfinished => Err(SendError::Unfinished),
            _ => Ok(()),
        }
    }
}

fn parsed(text: &str) -> Result<Value, SendError> {
    serde_json::from_str(text).map_err(|_| SendError::NoReply(text.into()))
}

fn unless_error(json: Value) -> Result<Value, SendError> {
    Complaint::within(&json).map_or(Ok(json), |it| Err(SendError::Complaint(it.into())))
}

/// The status says most of it, so a body that is slow, cut or huge is taken as far as it came.
async fn complaint_in(mut response: Response, patience: Duration) -> Complaint {
    let mut body = Vec::new();
    let read = async {
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Some(bytes)) = response.chunk().await
        {
            body.extend_from_slice(&bytes);
        }
    };
    let _ = timeout(patience, read).await;
    let body = String::from_utf8_lossy(&body).into();
    Complaint::new(response.status(), response.headers().clone(), body)
}
