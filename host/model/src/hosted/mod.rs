//! A model behind a provider's API.

mod access;
mod api;
mod binding;
mod caching;
mod complaint;
mod concession;
mod endpoint;
mod events;
#[cfg(test)]
mod fuzz;
mod json;
mod options;
mod reply;
mod route;
mod vertex;
mod wire;

use std::error::Error;
use std::iter;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use api::gemini;
use complaint::readable;
use concession::Concession;
use endpoint::Endpoint;
use humantime::format_duration;
pub use options::is_plain_option;
use route::Route;
use serde_json::{Value, json};
use wire::{SendError, Wire};

use crate::attempt::{Attempt, AttemptError, MAX_REPLY_BYTES, Retry, silence, too_large};
use crate::{ModelError, Notes, Provider, Reply, Request, Secrets, Settings};

/// A reply that Gemini would continue yet again counts as cut off.
const MAX_REQUESTS_IN_REPLY: usize = 32;

pub struct Hosted {
    endpoint: Endpoint,
    /// Where to go if the server refuses Chat Completions.
    responses: Option<Endpoint>,
    wire: Wire,
    /// Until the server has answered, a failure is more likely a wrong address than an outage.
    has_answered: AtomicBool,
    concessions: Mutex<Vec<Concession>>,
    notes: Option<Notes>,
}

impl Hosted {
    pub fn open(provider: Provider, model: &str, settings: &Settings) -> Result<Self, String> {
        let route = Route::new(provider, model, settings)?;
        let open = |route| Endpoint::new(route, model, &settings.options);
        Ok(Self {
            responses: route.to_responses().and_then(|it| open(it).ok()),
            wire: Wire::new(&route)?,
            endpoint: open(route)?,
            has_answered: false.into(),
            concessions: Mutex::default(),
            notes: settings.notes.clone(),
        })
    }

    pub fn secrets(&self) -> Secrets {
        self.endpoint.route.secrets()
    }

    /// Makes these concessions in all later requests.
    fn keep(&self, concessions: Vec<Concession>) {
        let mut kept = self.concessions.lock().expect("no holder panics");
        for concession in concessions {
            if !kept.contains(&concession) {
                kept.push(concession);
                self.notes.iter().zip(concession.loss()).for_each(|(notes, loss)| notes(loss));
            }
        }
    }

    fn prepare(&self, request: &Request, concessions: &[Concession]) -> (&Route, Value) {
        let moved =
            self.responses.as_ref().filter(|_| concessions.contains(&Concession::Responses));
        let endpoint = moved.unwrap_or(&self.endpoint);
        (&endpoint.route, endpoint.body(request, concessions))
    }

    /// The body that answers each request that the reply took, as far as it came.
    async fn fetch(
        &self,
        route: &Route,
        mut request: Value,
        patience: Duration,
    ) -> (Vec<Value>, Result<(), SendError>) {
        let mut bodies = Vec::new();
        loop {
            let mut body = Value::Null;
            let outcome = self.wire.exchange(route, &request, patience, &mut body).await;
            if outcome.is_err() && !body.is_null()
                || matches!(outcome, Err(SendError::Complaint(_)))
            {
                self.has_answered.store(true, Ordering::Relaxed);
            }
            // A model that thinks in silence has read the prompt, which is billed.
            if body.is_null() && matches!(outcome, Err(SendError::Silent | SendError::Stalled(_))) {
                body = json!({});
            }
            let goes_on = outcome.is_ok() && gemini::ask_for_rest(&mut request, &body);
            bodies.push(body);
            if bodies.iter().map(json::size).sum::<usize>() > MAX_REPLY_BYTES {
                return (bodies, Err(SendError::TooLarge));
            } else if !goes_on || bodies.len() == MAX_REQUESTS_IN_REPLY {
                return (bodies, outcome);
            }
        }
    }

    fn failure(&self, route: &Route, error: SendError, patience: Duration) -> AttemptError {
        let url = route.shown();
        match error {
            SendError::Complaint(complaint) => complaint.failure(route),
            SendError::NoReply(body) => self.no_reply(route, &body),
            SendError::Connection(error) => self.unreachable(route, error),
            SendError::Silent => self.unexplained(silence(patience)),
            SendError::Stalled(time) => self.unexplained(format!(
                "{url} sent only keep-alive messages for {}",
                format_duration(time)
            )),
            SendError::Unfinished => self.unexplained(format!("the reply from {url} broke off")),
            SendError::TooLarge => too_large(),
        }
    }

    fn no_reply(&self, route: &Route, body: &str) -> AttemptError {
        let what = format!("{} sent something other than a model's reply", route.shown());
        self.unexplained(what).quoting(readable(body))
    }

    fn unreachable(&self, route: &Route, error: reqwest::Error) -> AttemptError {
        let (connecting, error, url) = (error.is_connect(), error.without_url(), route.shown());
        let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let failure = match (connecting, self.has_answered.load(Ordering::Relaxed)) {
            (true, false) => {
                AttemptError::permanent(ModelError::Refused, format!("cannot reach {url}"))
            }
            (true, true) => AttemptError::transient(format!("cannot reach {url}")),
            (false, _) => self.unexplained(format!("the connection to {url} broke")),
        };
        failure.quoting(causes.last().map(ToString::to_string).unwrap_or_default())
    }

    /// A failure of which the server said nothing.
    fn unexplained(&self, what: String) -> AttemptError {
        let mut failure = AttemptError::transient(what);
        if !self.has_answered.load(Ordering::Relaxed) {
            failure.retry = Retry::Briefly;
        }
        failure
    }
}

impl Attempt for Hosted {
    const RETRIES: u32 = 8;
    const FIRST_WAIT: Duration = Duration::from_millis(250);

    async fn attempt(&self, request: &Request, patience: Duration) -> Result<Reply, AttemptError> {
        let mut concessions = self.concessions.lock().expect("no holder panics").clone();
        loop {
            let (route, body) = self.prepare(request, &concessions);
            let (bodies, outcome) = self.fetch(route, body.clone(), patience).await;
            let error = match outcome.map(|()| reply::read(route.api, &bodies, request)) {
                Ok(Some(reply)) => {
                    self.has_answered.store(true, Ordering::Relaxed);
                    self.keep(concessions);
                    return Ok(reply);
                }
                Ok(None) => SendError::NoReply(bodies[0].to_string()),
                Err(error) => error,
            };
            let usage = reply::lost(route.api, &bodies, request);
            if let SendError::Complaint(complaint) = &error {
                if complaint.is_filtered_reply() {
                    return Ok(Reply { truncated: true, usage, ..Reply::default() });
                } else if let Some(written) =
                    complaint.unparsed_call().filter(|_| !request.tools.is_empty())
                {
                    return Ok(reply::unparsed_call(route.api, written, request));
                }
                // Each changes the request only once, so this ends.
                let mut offers =
                    Concession::sought_by(complaint).map(|it| [&concessions[..], &[it]].concat());
                if let Some(offer) = offers.find(|it| self.prepare(request, it).1 != body) {
                    drop(offers);
                    concessions = offer;
                    continue;
                }
            }
            let mut failure = self.failure(route, error, patience);
            *failure.spent = usage;
            return Err(failure);
        }
    }
}
