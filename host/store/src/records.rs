//! What an optimizer keeps of its own: nodes, evaluations, trials.

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::{Json, damaged};
use crate::{Run, StoreError};

/// A type that runs keep as JSON, which makes its serialized form part of the run format.
pub trait Record: Serialize + DeserializeOwned {
    /// Its name in the `records` table.
    const KIND: &'static str;
}

/// Makes each type a [`Record`] of the kind that is given.
#[macro_export]
macro_rules! records {
    ($($type:ty = $kind:literal),+) => {
        $(impl $crate::Record for $type { const KIND: &'static str = $kind; })+
    };
}

impl Run {
    /// Keeps a record, in place of any with the same kind, scope and number.
    pub fn put<R: Record>(&self, scope: &str, number: u32, record: &R) -> Result<(), StoreError> {
        self.with(|database| Transaction(database).put(scope, number, record))
    }

    /// Makes all of some changes, or after a failure or a kill none of them.
    pub fn atomically(
        &self,
        change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<()>,
    ) -> Result<(), StoreError> {
        self.with(|database| {
            let transaction = database.transaction()?;
            change(&Transaction(&transaction))?;
            transaction.commit()
        })
    }

    /// The record with this scope and number.
    pub fn get<R: Record>(&self, scope: &str, number: u32) -> Result<Option<R>, StoreError> {
        let sql = "SELECT body FROM records WHERE kind = ? AND scope = ? AND number = ?";
        Ok(self.column(sql, (R::KIND, scope, number))?.pop().map(|Json(record)| record))
    }

    /// As [`Run::get`], for a record that must exist. If it is missing, the run is damaged.
    pub fn require<R: Record>(&self, scope: &str, number: u32) -> Result<R, StoreError> {
        let lack = || damaged(self.folder(), format!("it lacks {} {number} of {scope}", R::KIND));
        self.get(scope, number)?.ok_or_else(lack)
    }

    /// A scope's records with their numbers, in that order.
    pub fn all<R: Record>(&self, scope: &str) -> Result<Vec<(u32, R)>, StoreError> {
        self.with(|database| {
            let sql = "SELECT number, body FROM records WHERE kind = ? AND scope = ? ORDER BY 1";
            let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, Json<R>>(1)?.0));
            database.prepare_cached(sql)?.query_map((R::KIND, scope), read)?.collect()
        })
    }

    /// The scopes that have records of a kind, in order.
    pub fn scopes<R: Record>(&self) -> Result<Vec<String>, StoreError> {
        self.column("SELECT DISTINCT scope FROM records WHERE kind = ? ORDER BY 1", [R::KIND])
    }

    /// The numbers of a scope's records, in order.
    pub fn numbers<R: Record>(&self, scope: &str) -> Result<Vec<u32>, StoreError> {
        let sql = "SELECT number FROM records WHERE kind = ? AND scope = ? ORDER BY 1";
        self.column(sql, (R::KIND, scope))
    }
}

/// The changes of [`Run::atomically`].
pub struct Transaction<'a>(&'a Connection);

impl Transaction<'_> {
    /// As [`Run::put`].
    pub fn put<R: Record>(&self, scope: &str, number: u32, record: &R) -> rusqlite::Result<()> {
        let sql = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)";
        self.0.prepare_cached(sql)?.execute((R::KIND, scope, number, Json(record))).map(drop)
    }

    /// Deletes a scope's records of one kind.
    pub fn clear<R: Record>(&self, scope: &str) -> rusqlite::Result<()> {
        let sql = "DELETE FROM records WHERE kind = ? AND scope = ?";
        self.0.execute(sql, (R::KIND, scope)).map(drop)
    }
}
