use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};

use roundpen_model::Secrets;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params};
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::database::{Database, FILE, Json, damaged};
use crate::error::cannot;
use crate::folder::EXPORT;
use crate::{StoreError, folder, settings};

/// One run. Threads may share it.
pub struct Run {
    folder: PathBuf,
    database: Database,
    /// The keys of the calls under way, and a signal that one has ended.
    pub(crate) in_flight: (Mutex<HashSet<String>>, Condvar),
    _lock: Option<File>,
}

impl Run {
    /// Starts a run in a folder, or resumes the one there.
    ///
    /// Refuses if another process has it, if it is damaged, or if it was made by another `command`
    /// or with other `settings`. Their keys appear in that message, so name them as users know them.
    /// API keys in a `cmd:` model or in a model's options are neither stored nor compared.
    pub fn start(
        folder: &Path,
        command: &str,
        settings: &impl Serialize,
    ) -> Result<Self, StoreError> {
        let mut wanted = serde_json::to_value(settings).map_err(cannot("record", folder))?;
        settings::hide_keys(&mut wanted, &mut Secrets::default());
        // A run replaces `harness.py` and the like, which must never be a file of the user's.
        let harness = folder::find_harness(folder);
        if let Some(harness) = harness.as_ref().filter(|_| !Self::is_in(folder)) {
            return Err(StoreError(format!(
                "{} is no run, as it has no {FILE}, and one there could overwrite {}. \
                 Use another --out.",
                folder.display(),
                harness.display()
            )));
        }
        fs::create_dir_all(folder).map_err(cannot("create", folder))?;
        let lock = folder::lock(folder)?;
        let database = Database::to_write(folder)?;
        if !database.holds_run()? {
            if let Some(harness) = harness {
                let harness = harness.display();
                return Err(damaged(folder, format!("{FILE} is empty, though there is {harness}")));
            }
            database.create(command, &wanted)?;
        }
        let run = Self {
            folder: folder.into(),
            database,
            in_flight: Default::default(),
            _lock: Some(lock),
        };
        run.require_origin(command, &wanted)?;
        run.database.accept()?;
        run.erase_keys()?;
        folder::remove_partial_files(folder)?;
        Ok(run)
    }

    /// Opens a run to read, also while a process is writing it or where nothing can be written.
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        folder.metadata().map_err(cannot("read", folder))?;
        let name = folder.display();
        if !Self::is_in(folder) {
            let why = if !folder.is_dir() {
                "it is a file. Name the run's folder".into()
            } else if folder.join(EXPORT).is_file() {
                format!("it has only a run's calls. `--model replay:{name}` makes a run of them")
            } else {
                format!("it has no {FILE}")
            };
            return Err(StoreError(format!("{name} is no run: {why}")));
        }
        let database = Database::to_read(folder)?;
        if !database.holds_run()? {
            return Err(StoreError(format!("{name} has recorded nothing yet")));
        }
        let run =
            Self { folder: folder.into(), database, in_flight: Default::default(), _lock: None };
        run.mask_keys()?;
        Ok(run)
    }

    /// As [`Run::read`], but what is written later stays unseen. The writer never waits for it.
    pub fn snapshot(folder: &Path) -> Result<Self, StoreError> {
        let run = Self::read(folder)?;
        // A transaction takes its view at its first read.
        run.with(|database| database.execute_batch("BEGIN"))?;
        run.origin().map(|_| run)
    }

    /// Whether a folder holds a run.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The command and the settings that it was started with.
    pub fn origin(&self) -> Result<(String, Value), StoreError> {
        let sql = "SELECT command, settings FROM run";
        let (command, Json(settings)) =
            self.with(|it| it.query_row(sql, (), |row| row.try_into()))?;
        Ok((command, settings))
    }

    /// Replaces a file in the run's folder, so that no reader sees half of it. Returns its path.
    pub fn write_file(
        &self,
        name: &Path,
        content: &(impl AsRef<[u8]> + ?Sized),
    ) -> Result<PathBuf, StoreError> {
        let path = self.folder.join(name);
        folder::replace_in_run(&self.folder, &path, content.as_ref())
            .map_err(cannot("write", &path))?;
        Ok(path)
    }

    /// Keeps a copy of a file that is about to be replaced, as `edited-HASH` beside it, unless its
    /// text `is_known`. A byte-order mark or CRLF is no edit.
    pub fn keep_edits(
        &self,
        name: &Path,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<(), StoreError> {
        if let Ok(bytes) = fs::read(self.folder.join(name))
            && !is_known(&encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
        {
            let copy = name.with_file_name(format!("edited-{:.8x}", Sha256::digest(&bytes)));
            self.write_file(&copy.with_extension(name.extension().unwrap_or_default()), &bytes)?;
        }
        Ok(())
    }

    /// Writes the database as it stands to a new file, which is a run once it is a `run.sqlite`.
    pub fn copy_to(&self, file: &Path) -> Result<(), StoreError> {
        let path = std::path::absolute(file).map_err(cannot("write", file))?;
        self.with(|database| database.execute("VACUUM INTO ?", [path.to_string_lossy()]).map(drop))
    }

    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        self.database.with(work)
    }

    /// The first column of each row of a query.
    pub(crate) fn column<T: FromSql>(
        &self,
        sql: &str,
        values: impl Params,
    ) -> Result<Vec<T>, StoreError> {
        self.with(|it| it.prepare_cached(sql)?.query_map(values, |row| row.get(0))?.collect())
    }

    fn require_origin(&self, command: &str, wanted: &Value) -> Result<(), StoreError> {
        let (maker, mut stored) = self.origin()?;
        settings::hide_keys(&mut stored, &mut Secrets::default());
        let problem = if maker != command {
            format!("is a run of `roundpen {maker}`")
        } else if let Some(changes) = settings::changes(&stored, wanted) {
            format!("cannot be resumed with settings that change what its scores mean:\n{changes}")
        } else {
            return Ok(());
        };
        let folder = self.folder.display();
        Err(StoreError(format!("{folder} {problem}\nUse another --out for a new run.")))
    }
}
