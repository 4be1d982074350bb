//! A run's SQLite file: opening it, and telling what is wrong with it.

use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Error, ErrorCode, OpenFlags, OptionalExtension, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::StoreError;
use crate::error::cannot;

pub(crate) const FILE: &str = "run.sqlite";
/// SQLite's write-ahead log. After a kill it can hold all that a run recorded.
const LOG: &str = "run.sqlite-wal";
/// Stands in SQLite's `user_version`, and covers the JSON of calls and records too.
const FORMAT: u32 = 1;

pub(crate) struct Database {
    folder: PathBuf,
    connection: Mutex<Connection>,
    /// Fields are dropped in order, and the connection must close before these are removed.
    leftovers: Option<Leftovers>,
}

/// The empty log and its index, which a read-only connection makes in a folder and cannot remove.
struct Leftovers(PathBuf);

impl Drop for Leftovers {
    /// SQLite removes them when a writable connection is the last to close, so one is opened.
    /// Deleting them directly could destroy the log of a writer that has begun meanwhile.
    fn drop(&mut self) {
        if self.0.join(LOG).metadata().is_ok_and(|log| log.len() == 0) {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_URI;
            // A failure is ignored, since the files do no harm.
            let _ = Database::open(&self.0, flags, "").and_then(|it| it.format());
        }
    }
}

impl Database {
    /// Opens the file, or makes an empty one. Nothing in it changes before [`Self::accept`].
    pub fn to_write(folder: &Path) -> Result<Self, StoreError> {
        let has_log = has_content(&folder.join(LOG));
        // SQLite deletes a log that has no database, and this one may hold the whole run.
        if has_log && !has_content(&folder.join(FILE)) {
            return Err(damaged(folder, format!("{LOG} is there, but {FILE} is missing or empty")));
        }
        let database = Self::open(folder, OpenFlags::default(), "")?;
        // On closing, SQLite would copy the log into the file even if it is another file's.
        database.keep_log_on_close(has_log)?;
        Ok(database)
    }

    /// Opens the file to read, also while a process is writing it.
    pub fn to_read(folder: &Path) -> Result<Self, StoreError> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        if !has_content(&folder.join(FILE)) {
            return Err(StoreError(format!("{} is empty", folder.join(FILE).display())));
        }
        let mut shared = Self::open(folder, flags, "")?;
        shared.leftovers = Some(Leftovers(folder.into()));
        // A reader needs to create the log's index, which fails in a read-only or full folder.
        // If there is no log there is no writer, so the file can be opened as immutable.
        match shared.format().is_err() && !has_content(&folder.join(LOG)) {
            true => Self::open(folder, flags, "?immutable=1"),
            false => Ok(shared),
        }
    }

    fn open(folder: &Path, flags: OpenFlags, query: &str) -> Result<Self, StoreError> {
        let path = std::path::absolute(folder.join(FILE)).map_err(cannot("open", folder))?;
        let escaped = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        let connection = Connection::open_with_flags(format!("file:{escaped}{query}"), flags);
        // rusqlite's own message would quote the URI.
        let connection = connection.map_err(|error| match error {
            Error::SqliteFailure(code, _) => cannot("open", &path)(code.to_string()),
            other => cannot("open", &path)(other.to_string()),
        })?;
        Ok(Self { folder: folder.into(), connection: Mutex::new(connection), leftovers: None })
    }

    /// Whether the file holds a run, or else nothing. Any other content is an error.
    pub fn holds_run(&self) -> Result<bool, StoreError> {
        let (folder, format) = (self.folder.display(), self.format()?);
        let (tables, ours): (u32, u32) = self.with(|connection| {
            let sql = "SELECT count(*), count(*) FILTER (WHERE name IN ('run', 'calls', 'records')) \
                FROM sqlite_schema";
            connection.query_row(sql, (), |row| row.try_into())
        })?;
        match (format, tables, ours) {
            (0, 0, _) => Ok(false),
            (FORMAT, _, 3) => self.check_integrity().map(|()| true),
            (..=FORMAT, ..) | (_, _, 0) => {
                Err(StoreError(format!("{folder} is no run: its {FILE} is another program's")))
            }
            (later, ..) => Err(StoreError(format!(
                "{folder} has format {later}, and this Roundpen reads format {FORMAT}: upgrade it"
            ))),
        }
    }

    /// Makes a run of an empty file, in one step.
    pub fn create(&self, command: &str, settings: &Value) -> Result<(), StoreError> {
        self.with(|connection| {
            connection.pragma_update(None, "journal_mode", "WAL")?;
            let transaction = connection.transaction()?;
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.execute("INSERT INTO run VALUES (?, ?)", (command, Json(settings)))?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.commit()
        })
    }

    /// Readies the file for writing, once it is known to be the run that was meant.
    pub fn accept(&self) -> Result<(), StoreError> {
        self.keep_log_on_close(false)?;
        self.with(|connection| {
            // A copy made by `VACUUM INTO` or `.recover` has no write-ahead log.
            connection.pragma_update(None, "journal_mode", "WAL")?;
            // With that log, a commit outlives the process without waiting for the disk.
            connection.pragma_update(None, "synchronous", "NORMAL")
        })
    }

    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let result = work(&mut self.connection.lock().expect("no holder panics"));
        result.map_err(|error| self.explain(error))
    }

    fn format(&self) -> Result<u32, StoreError> {
        self.with(|connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get(0))
        })
    }

    /// A broken index would hide recorded calls without any error, and they would be paid for again.
    fn check_integrity(&self) -> Result<(), StoreError> {
        let finding: Option<String> = self.with(|connection| {
            connection.query_row(include_str!("damage.sql"), (), |row| row.get(0)).optional()
        })?;
        let last_line = finding.as_ref().and_then(|text| text.lines().last());
        last_line.map_or(Ok(()), |how| Err(damaged(&self.folder, how)))
    }

    fn keep_log_on_close(&self, keep: bool) -> Result<(), StoreError> {
        self.with(|it| it.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep).map(drop))
    }

    fn explain(&self, error: Error) -> StoreError {
        let file = self.folder.join(FILE);
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, Error::FromSqlConversionFailure(..) | Error::InvalidColumnType(..))
            | (_, Error::Utf8Error(..)) => damaged(&self.folder, error),
            (Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure), _) => {
                cannot("use", &file)(format!(
                    "{error}. Is there space on its disk? All that was recorded is kept, and \
                     the same command resumes."
                ))
            }
            _ => cannot("use", &file)(error.to_string()),
        }
    }
}

pub(crate) fn damaged(folder: &Path, how: impl Display) -> StoreError {
    StoreError(format!(
        "{} is damaged: {how}\nRestore it from a copy, with its {LOG} if it had one and \
         without it otherwise, or use another --out.",
        folder.display()
    ))
}

fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|data| data.len() > 0)
}

/// A value that stands in a column as JSON.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        let failed = |error| rusqlite::Error::ToSqlConversionFailure(Box::new(error));
        serde_json::to_string(&self.0).map_err(failed)?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
