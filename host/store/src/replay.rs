//! A model that gives the replies of an earlier run.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use roundpen_model::{Backend, Ledger, Model, ModelError, ModelSpec, Reply, Request, Settings};

use crate::error::cannot;
use crate::{Call, Run, StoreError};

/// What an exported run's calls are called within its folder.
const EXPORT: &str = "calls.jsonl";

/// As [`Model::open`], for replays too.
pub fn open_model(
    spec: &ModelSpec,
    settings: &Settings,
    ledger: &Ledger,
) -> Result<Model, ModelError> {
    let ModelSpec::Replay(path) = spec else { return Model::open(spec, settings, ledger) };
    let calls = recorded(path).map_err(|error| ModelError::Refused(error.to_string()))?;
    let unused = calls.into_iter().map(|Call { request, reply, .. }| Recorded {
        key: request.key,
        purpose: request.purpose,
        reply,
    });
    Ok(Model::with(spec.to_string(), Replay(Mutex::new(unused.collect())), settings, ledger))
}

fn recorded(path: &Path) -> Result<Vec<Call>, StoreError> {
    let file = match path.join(EXPORT) {
        _ if path.is_file() => path.to_owned(),
        export if export.is_file() && !Run::is_in(path) => export,
        _ => return Run::read(path)?.calls(),
    };
    let bytes = fs::read(&file).map_err(cannot("read", &file))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let calls = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
    calls.map_err(cannot("read calls from", &file))
}

struct Recorded {
    key: String,
    purpose: String,
    reply: Reply,
}

struct Replay(Mutex<Vec<Recorded>>);

impl Replay {
    /// By key first, so that calls in parallel do not mix up the order.
    fn take(&self, key: &str, purpose: &str) -> Option<Reply> {
        let mut unused = self.0.lock().expect("no holder panics");
        let same_call = unused.iter().position(|call| call.key == key);
        let index = same_call.or_else(|| unused.iter().position(|call| call.purpose == purpose))?;
        Some(unused.remove(index).reply)
    }
}

impl Backend for Replay {
    fn ask(&self, request: &Request) -> Result<Reply, ModelError> {
        let reply = self.take(&request.key, &request.purpose);
        reply.ok_or(ModelError::Spent("the replay has no more replies".into()))
    }

    fn answered_before(&self, key: &str, purpose: &str) {
        self.take(key, purpose);
    }
}
