//! A run as it stands at one moment, for a reader that does not know what it holds.

use std::path::Path;

use rusqlite::Params;
use rusqlite::types::FromSql;

use crate::{Record, Run, StoreError};

impl Run {
    /// As [`Run::read`], but what is written later stays unseen. The writer never waits for it.
    pub fn snapshot(folder: &Path) -> Result<Self, StoreError> {
        let run = Self::read(folder)?;
        run.with(|database| database.execute_batch("BEGIN"))?;
        // A transaction takes its view at its first read.
        run.origin()?;
        Ok(run)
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

    /// The models that have answered, in order of their first call.
    pub fn models(&self) -> Result<Vec<String>, StoreError> {
        self.column("SELECT model FROM calls GROUP BY model ORDER BY min(id)", ())
    }

    fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>, StoreError> {
        self.with(|database| database.prepare(sql)?.query_map(values, |row| row.get(0))?.collect())
    }
}
