use std::fs::{self, File};
use std::path::{Path, PathBuf};

use roundpen_model::Secrets;
use rusqlite::Connection;
use serde::Serialize;
use serde_json::Value;

use crate::calls::InFlight;
use crate::database::{Database, FILE, damaged};
use crate::error::cannot;
use crate::export::EXPORT;
use crate::records::Json;
use crate::{StoreError, folder, settings};

/// One run. Threads may share it.
pub struct Run {
    folder: PathBuf,
    database: Database,
    pub(crate) in_flight: InFlight,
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
            in_flight: InFlight::default(),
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
            Self { folder: folder.into(), database, in_flight: InFlight::default(), _lock: None };
        run.mask_keys()?;
        Ok(run)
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
        self.with(|database| {
            let (command, Json(settings)) =
                database
                    .query_row("SELECT command, settings FROM run", (), |row| row.try_into())?;
            Ok((command, settings))
        })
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
