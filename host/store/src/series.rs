//! The calls of one conversation, each of which repeats most of the one before.

use roundpen_model::{Model, ModelError, Reply, Request};
use serde::{Deserialize, Serialize};

use crate::{Run, StoreError};

/// What a recorded request leaves out, because the call before it had the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Continues {
    /// The earlier call, whose system prompt and tools this one had too.
    pub key: String,
    /// How many of that call's messages came before those recorded here.
    pub messages: usize,
}

/// Records calls that follow one another, in space that grows with the conversation and not with
/// its square.
///
/// A recorded reply is used again only while every request is the one that was recorded. From the
/// first that differs, the old calls are set aside: they stay in the run and count as spent, with
/// `~ID` after their keys and the purpose `superseded`.
pub struct Series<'a> {
    run: &'a Run,
    prefix: String,
    last: Option<Request>,
}

impl Run {
    /// Begins a series, whose keys and no others start with `prefix`.
    pub fn series(&self, prefix: impl Into<String>) -> Series<'_> {
        Series { run: self, prefix: prefix.into(), last: None }
    }
}

impl Series<'_> {
    /// As [`Run::ask`].
    pub fn ask<E>(&mut self, model: &Model, request: &Request) -> Result<Reply, E>
    where
        E: From<ModelError> + From<StoreError>,
    {
        let (short, continues) = self.shorten(request);
        let reply = match self.run.call(&request.key)? {
            Some(call) if call.request == short && call.continues == continues => call.reply,
            recorded => {
                if recorded.is_some() {
                    self.set_aside_from(&request.key)?;
                }
                self.run.ask_and_record::<E>(model, request, &short, continues)?
            }
        };
        self.last = Some(request.clone());
        Ok(reply)
    }

    fn shorten(&self, request: &Request) -> (Request, Option<Continues>) {
        let alike = |last: &&Request| last.system == request.system && last.tools == request.tools;
        let Some(last) = self.last.as_ref().filter(alike) else { return (request.clone(), None) };
        let shared =
            last.messages.iter().zip(&request.messages).take_while(|(a, b)| a == b).count();
        let mut short = Request::new(&request.key, &request.purpose, "");
        short.messages = request.messages[shared..].to_vec();
        (short, Some(Continues { key: last.key.clone(), messages: shared }))
    }

    fn set_aside_from(&self, key: &str) -> Result<(), StoreError> {
        self.run.with(|database| {
            let first: i64 =
                database
                    .query_row("SELECT id FROM calls WHERE key = ?", [key], |row| row.get(0))?;
            let sql = "UPDATE calls SET key = key || '~' || ?1, purpose = 'superseded', \
                request = json_set(request, '$.key', key || '~' || ?1, '$.purpose', 'superseded') \
                WHERE key >= ?2 AND key < ?2 || char(0x10ffff) \
                AND id >= ?1 AND purpose != 'superseded'";
            database.execute(sql, (first, &self.prefix)).map(drop)
        })
    }
}
