//! Model calls, each paid for once.

use std::time::Instant;

use roundpen_model::{Model, ModelError, Recorder, Reply, Request, Usage, conversation_of};
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use crate::database::Json;
use crate::{Run, StoreError};

/// An answered call. `roundpen export` prints one on each line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Who answered.
    pub model: String,
    /// How long that took, with retries.
    pub seconds: f64,
    /// What was asked.
    pub request: Request,
    /// What came back.
    pub reply: Reply,
    /// What `request` leaves out, in a later turn of a conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<Continues>,
}

/// What a recorded request leaves out, because the call before it had the same. A conversation
/// thus takes space that grows with its length, and not with the square of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Continues {
    /// The earlier call, whose system prompt and tools this one had too.
    pub key: String,
    /// How many of that call's messages came before those recorded here.
    pub messages: usize,
}

/// The `request` column.
#[derive(Serialize, Deserialize)]
struct StoredRequest {
    #[serde(flatten)]
    request: Request,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    continues: Option<Continues>,
}

impl StoredRequest {
    fn of(request: &Request, previous: Option<&Request>) -> Self {
        let alike = |it: &&Request| it.system == request.system && it.tools == request.tools;
        let Some(Request { key, messages, .. }) = previous.filter(alike) else {
            return Self { request: request.clone(), continues: None };
        };
        let shared = messages.iter().zip(&request.messages).take_while(|(a, b)| a == b).count();
        let mut short = Request::new(&request.key, &request.purpose, "");
        short.messages = request.messages[shared..].to_vec();
        Self { request: short, continues: Some(Continues { key: key.clone(), messages: shared }) }
    }
}

/// A call is answered by its key alone, unless it is a numbered turn of a conversation. Such a
/// turn's reply is used again only for the request that was recorded.
impl<E: From<StoreError>> Recorder<E> for Run {
    fn ask(
        &self,
        model: &Model,
        request: &mut Request,
        previous: Option<&Request>,
    ) -> Result<Result<Reply, ModelError>, E> {
        // Parallel matches can reach the same key. The later call then waits for the earlier.
        let ((keys, changed), key) = (&self.in_flight, request.key.clone());
        let lock = || keys.lock().expect("no holder panics");
        drop(changed.wait_while(lock(), |keys| !keys.insert(key.clone())));
        let answered = self.ask_once(model, request, previous);
        lock().remove(&key);
        changed.notify_all();
        Ok(answered?)
    }
}

impl Run {
    /// Charges the model's ledger with the calls that this run has recorded.
    /// Call it once for models that share a ledger, with all of them.
    pub fn resume(&self, models: &[&Model]) -> Result<(), StoreError> {
        if let Some(model) = models.first() {
            model.ledger().add(self.spent("")?);
        }
        self.with(|database| {
            let mut query = database.prepare("SELECT key, purpose FROM calls WHERE model = ?")?;
            for model in models {
                for row in query.query_map([model.name()], |row| row.try_into())? {
                    let (key, purpose): (String, String) = row?;
                    model.answered_before(&key, &purpose);
                }
            }
            Ok(())
        })
    }

    fn ask_once(
        &self,
        model: &Model,
        request: &mut Request,
        previous: Option<&Request>,
    ) -> Result<Result<Reply, ModelError>, StoreError> {
        let stored = StoredRequest::of(request, previous);
        let is_outdated = match self.call(&request.key)? {
            Some(call) if conversation_of(&request.key).is_none() => {
                *request = call.request;
                return Ok(Ok(call.reply));
            }
            Some(call) if call.request == stored.request && call.continues == stored.continues => {
                return Ok(Ok(call.reply));
            }
            other => other.is_some(),
        };
        let (started, Request { key, purpose, .. }) = (Instant::now(), &*request);
        let answered = model.ask(request);
        let (Ok(reply), seconds) = (&answered, started.elapsed().as_secs_f64()) else {
            return Ok(answered);
        };
        self.with(|database| {
            if let (Some(conversation), true) = (conversation_of(key), is_outdated) {
                database.execute(include_str!("supersede.sql"), (key, conversation))?;
            }
            let row = (key, purpose, model.name(), seconds, Json(reply), Json(stored));
            database
                .prepare_cached("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?)")?
                .execute(row)
        })?;
        Ok(answered)
    }

    /// The call with this key.
    pub fn call(&self, key: &str) -> Result<Option<Call>, StoreError> {
        self.with(|database| {
            let mut query = database.prepare_cached("SELECT * FROM calls WHERE key = ?")?;
            query.query_row([key], read_call).optional()
        })
    }

    /// Every call, in order of arrival.
    pub fn calls(&self) -> Result<Vec<Call>, StoreError> {
        self.with(|database| {
            database.prepare("SELECT * FROM calls ORDER BY id")?.query_map((), read_call)?.collect()
        })
    }

    /// What the calls whose keys start with `prefix` took together.
    pub fn spent(&self, prefix: &str) -> Result<Usage, StoreError> {
        let sql = "SELECT reply -> 'usage' FROM calls \
            WHERE key >= ?1 AND key < ?1 || char(0x10ffff) ORDER BY id";
        let mut total = Usage::default();
        self.column(sql, [prefix])?.into_iter().for_each(|Json(usage)| total += usage);
        Ok(total)
    }

    /// The models that have answered, in order of their first call.
    pub fn models(&self) -> Result<Vec<String>, StoreError> {
        self.column("SELECT model FROM calls GROUP BY model ORDER BY min(id)", ())
    }
}

fn read_call(row: &Row<'_>) -> rusqlite::Result<Call> {
    let Json(StoredRequest { request, continues }) = row.get("request")?;
    let Json(reply) = row.get("reply")?;
    Ok(Call { model: row.get("model")?, seconds: row.get("seconds")?, request, reply, continues })
}
