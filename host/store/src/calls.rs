//! Model calls, each paid for once.

use std::time::Instant;

use roundpen_model::{Model, ModelError, Reply, Request, Usage};
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use crate::records::Json;
use crate::{Continues, Run, StoreError};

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
    /// What `request` leaves out, in a [`Series`](crate::Series).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<Continues>,
}

/// The `request` column.
#[derive(Serialize, Deserialize)]
struct Asked<R> {
    #[serde(flatten)]
    request: R,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    continues: Option<Continues>,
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

    /// The reply recorded under the request's key, or else the model's, which is then recorded.
    pub fn ask<E>(&self, model: &Model, request: &Request) -> Result<Reply, E>
    where
        E: From<ModelError> + From<StoreError>,
    {
        if let Some(call) = self.call(&request.key)? {
            return Ok(call.reply);
        }
        self.ask_and_record(model, request, request, None)
    }

    pub(crate) fn ask_and_record<E>(
        &self,
        model: &Model,
        request: &Request,
        recorded: &Request,
        continues: Option<Continues>,
    ) -> Result<Reply, E>
    where
        E: From<ModelError> + From<StoreError>,
    {
        let started = Instant::now();
        let reply = model.ask(request)?;
        let seconds = started.elapsed().as_secs_f64();
        self.with(|database| {
            let sql = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?)";
            let Request { key, purpose, .. } = request;
            let asked = Json(Asked { request: recorded, continues });
            let row = (key, purpose, model.name(), seconds, Json(&reply), asked);
            database.prepare_cached(sql)?.execute(row)
        })?;
        Ok(reply)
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
        self.with(|database| {
            let sql = "SELECT reply -> 'usage' FROM calls \
                WHERE key >= ?1 AND key < ?1 || char(0x10ffff) ORDER BY id";
            let mut total = Usage::default();
            for usage in database.prepare(sql)?.query_map([prefix], |row| row.get(0))? {
                let Json(usage) = usage?;
                total += usage;
            }
            Ok(total)
        })
    }
}

fn read_call(row: &Row<'_>) -> rusqlite::Result<Call> {
    let Json(Asked { request, continues }) = row.get("request")?;
    let Json(reply) = row.get("reply")?;
    Ok(Call { model: row.get("model")?, seconds: row.get("seconds")?, request, reply, continues })
}
