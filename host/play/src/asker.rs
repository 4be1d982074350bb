//! A model's calls for moves, each paid for once.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex};

use roundpen_model::{Model, Reply, Request};
use roundpen_store::Run;
use sha2::{Digest, Sha256};

use crate::RunError;

pub(super) struct Asker {
    pub model: Model,
    pub run: Option<Arc<Run>>,
    scope: String,
    /// Evaluations side by side can reach the same position, and a run takes each key once.
    in_flight: Mutex<HashSet<String>>,
    landed: Condvar,
}

impl Asker {
    pub fn new(model: Model, run: Option<Arc<Run>>, scope: &str) -> Self {
        let (in_flight, landed) = Default::default();
        Self { model, run, scope: scope.into(), in_flight, landed }
    }

    /// `place` says which move and attempt this is. The prompt tells positions apart.
    pub fn request(&self, place: &str, prompt: String) -> Request {
        let key = format!("{}/{place}/{:.16x}", self.scope, Sha256::digest(&prompt));
        Request::new(key, "move", prompt)
    }

    pub fn ask(&self, request: &Request) -> Result<Reply, RunError> {
        let Some(run) = &self.run else { return Ok(self.model.ask(request)?) };
        let keys = || self.in_flight.lock().expect("no holder panics");
        let waited = self.landed.wait_while(keys(), |keys| keys.contains(&request.key));
        waited.expect("no holder panics").insert(request.key.clone());
        let reply = run.ask(&self.model, request);
        keys().remove(&request.key);
        self.landed.notify_all();
        reply
    }
}
