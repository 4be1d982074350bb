//! A model behind a provider's API.

mod binding;
mod complaint;
#[cfg(test)]
mod fuzz;
mod ollama;
mod options;
mod reply;
mod request;
mod route;
mod wire;

use std::error::Error;
use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use complaint::{Complaint, readable};
pub use options::is_plain_option;
use route::Route;
use serde_json::Value;
use wire::{SendError, Wire};

use crate::attempt::{Attempt, AttemptError, MAX_REPLY_BYTES, Retry, too_large};
use crate::{ModelError, Provider, Reply, Request, Settings};

pub struct Hosted {
    pub route: Route,
    wire: Wire,
    /// Until the server has answered, a failure is more likely a wrong address than an outage.
    has_answered: AtomicBool,
    /// Whether it has refused reasoning whose conversation had changed. Other models need it all.
    binds_reasoning: AtomicBool,
}

impl Hosted {
    pub fn open(provider: Provider, model: &str, settings: &Settings) -> Result<Self, String> {
        let route = Route::new(provider, model, settings)?;
        let wire = Wire::new(&route, model, &settings.options)?;
        Ok(Self { route, wire, has_answered: false.into(), binds_reasoning: false.into() })
    }

    fn read(&self, body: &Value, request: &Request) -> Result<Reply, AttemptError> {
        let text = body.to_string();
        if text.len() > MAX_REPLY_BYTES {
            return Err(too_large());
        }
        let reply =
            reply::read(self.route.api, body, request).ok_or_else(|| self.no_reply(&text))?;
        self.has_answered.store(true, Ordering::Relaxed);
        Ok(reply)
    }

    fn heed(&self, complaint: &Complaint, request: &Request) -> Result<Reply, AttemptError> {
        self.has_answered.store(true, Ordering::Relaxed);
        match complaint.unparsed_call().filter(|_| !request.tools.is_empty()) {
            Some(written) => Ok(reply::unparsed_call(self.route.api, written, request)),
            None => Err(complaint.failure(&self.route)),
        }
    }

    fn no_reply(&self, body: &str) -> AttemptError {
        let what = format!("{} sent something other than a model's reply", self.route.shown());
        self.unexplained(what).quoting(readable(body))
    }

    fn unreachable(&self, error: reqwest::Error) -> AttemptError {
        let (connecting, error, url) =
            (error.is_connect(), error.without_url(), self.route.shown());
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
}

impl Attempt for Hosted {
    const RETRIES: u32 = 8;
    const FIRST_WAIT: Duration = Duration::from_millis(250);

    async fn attempt(&self, request: &Request) -> Result<Reply, AttemptError> {
        let binds = self.binds_reasoning.load(Ordering::Relaxed);
        let send = async |binds: bool| {
            let fresh = binds.then(|| binding::without_stale_reasoning(request));
            self.wire.send(&self.route, fresh.as_ref().unwrap_or(request)).await
        };
        let mut outcome = send(binds).await;
        if !binds && matches!(&outcome, Err(SendError::Complaint(it)) if it.is_of_stale_reasoning())
        {
            self.binds_reasoning.store(true, Ordering::Relaxed);
            outcome = send(true).await;
        }
        match outcome {
            Ok(body) => self.read(&body, request),
            Err(SendError::Complaint(complaint)) => self.heed(&complaint, request),
            Err(SendError::NotJson(body)) => Err(self.no_reply(&body)),
            Err(SendError::Connection(error)) => Err(self.unreachable(error)),
            Err(SendError::Unsendable(why)) => {
                Err(AttemptError::permanent(ModelError::Refused, "the request cannot be made")
                    .quoting(why))
            }
        }
    }

    fn unexplained(&self, what: String) -> AttemptError {
        let mut failure = AttemptError::transient(what);
        if !self.has_answered.load(Ordering::Relaxed) {
            failure.retry = Retry::Briefly;
        }
        failure
    }
}
