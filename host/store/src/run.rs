use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rusqlite::{Connection, OpenFlags};
use serde::Serialize;
use serde_json::Value;

use crate::error::cannot;
use crate::records::Json;
use crate::{StoreError, settings};

const DATABASE: &str = "run.sqlite";
const LOCK: &str = "run.lock";
/// Stands in SQLite's `user_version`, and covers the JSON of calls and records too.
const FORMAT: u32 = 1;

/// One run. Threads may share it.
pub struct Run {
    folder: PathBuf,
    database: Mutex<Connection>,
    /// The system lets go of it when the process ends, however that happens.
    _lock: Option<File>,
}

impl Run {
    /// Starts a run in a folder, or resumes the one there.
    ///
    /// Refuses if another process has it, or if it was made by another `command` or with other
    /// `settings`. Their keys appear in that message, so name them as users know them.
    pub fn start(
        folder: &Path,
        command: &str,
        settings: &impl Serialize,
    ) -> Result<Self, StoreError> {
        refuse_other_files(folder)?;
        fs::create_dir_all(folder).map_err(cannot("create", folder))?;
        let run = Self::connect(folder, OpenFlags::default(), Some(lock(folder)?))?;
        let wanted = serde_json::to_value(settings).map_err(cannot("record", folder))?;
        if run.format()? == 0 {
            run.with(|database| {
                database.pragma_update(None, "journal_mode", "WAL")?;
                let transaction = database.transaction()?;
                transaction.execute_batch(include_str!("schema.sql"))?;
                transaction.execute("INSERT INTO run VALUES (?, ?)", (command, Json(&wanted)))?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
                transaction.commit()
            })?;
        }
        run.check_format()?;
        let (maker, stored) = run.origin()?;
        let problem = if maker != command {
            format!("is a run of `roundpen {maker}`")
        } else if let Some(changes) = settings::changes(&stored, &wanted) {
            format!("cannot be resumed with settings that change what its scores mean:\n{changes}")
        } else {
            // With a write-ahead log, a commit outlives the process without waiting for the disk.
            run.with(|database| database.pragma_update(None, "synchronous", "NORMAL"))?;
            return Ok(run);
        };
        Err(StoreError(format!("{} {problem}\nUse another --out for a new run.", folder.display())))
    }

    /// Opens a run to read, also while a process is writing it.
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        if !Self::is_in(folder) {
            return Err(StoreError(format!(
                "{} is no run: it has no {DATABASE}",
                folder.display()
            )));
        }
        let run = Self::connect(folder, OpenFlags::SQLITE_OPEN_READ_ONLY, None)?;
        run.check_format()?;
        Ok(run)
    }

    /// Whether a folder holds a run.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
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
    pub fn write_file(&self, name: &Path, text: &str) -> Result<PathBuf, StoreError> {
        let path = self.folder.join(name);
        let write = || {
            let folder = path.parent().expect("it was joined to a folder");
            fs::create_dir_all(folder)?;
            let as_any_file = fs::Permissions::from_mode(0o666);
            let mut file = tempfile::Builder::new().permissions(as_any_file).tempfile_in(folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(&path).map_err(|failed| failed.error)
        };
        write().map_err(cannot("write", &path))?;
        Ok(path)
    }

    /// Writes the database as it stands to a new file, which is a run once it is a `run.sqlite`.
    pub fn copy_to(&self, file: &Path) -> Result<(), StoreError> {
        let path = std::path::absolute(file).map_err(cannot("write", file))?;
        self.with(|database| {
            database.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
            Connection::open(&path)?.pragma_update(None, "journal_mode", "WAL")
        })
    }

    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let result = work(&mut self.database.lock().expect("no holder panics"));
        result.map_err(|error| cannot("use", &self.folder.join(DATABASE))(error))
    }

    fn connect(folder: &Path, flags: OpenFlags, lock: Option<File>) -> Result<Self, StoreError> {
        // Absolute, or SQLite would read a folder called `file:…` as a URI.
        let path = std::path::absolute(folder.join(DATABASE)).map_err(cannot("open", folder))?;
        let database = Connection::open_with_flags(&path, flags).map_err(cannot("open", &path))?;
        Ok(Self { folder: folder.into(), database: Mutex::new(database), _lock: lock })
    }

    fn format(&self) -> Result<u32, StoreError> {
        self.with(|database| database.pragma_query_value(None, "user_version", |row| row.get(0)))
    }

    fn check_format(&self) -> Result<(), StoreError> {
        let folder = self.folder.display();
        match self.format()? {
            FORMAT => Ok(()),
            0 => Err(StoreError(format!("{folder} has recorded nothing yet"))),
            later => Err(StoreError(format!(
                "{folder} has format {later}, and this Roundpen reads format {FORMAT}: upgrade it"
            ))),
        }
    }
}

/// A run replaces `harness.py` and the like, which must never be a file of the user's.
fn refuse_other_files(folder: &Path) -> Result<(), StoreError> {
    let is_harness =
        |entry: &walkdir::DirEntry| entry.path().file_stem() == Some("harness".as_ref());
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(2).into_iter().flatten();
    match entries.filter(|entry| !entry.file_type().is_dir()).find(is_harness) {
        Some(entry) if !Run::is_in(folder) => Err(StoreError(format!(
            "{} is no run, and one there could overwrite {}. Use another --out.",
            folder.display(),
            entry.path().display()
        ))),
        _ => Ok(()),
    }
}

fn lock(folder: &Path) -> Result<File, StoreError> {
    let path = folder.join(LOCK);
    let file = File::create(&path).map_err(cannot("create", &path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(StoreError(format!("{} is in use by another process", folder.display())))
        }
        Err(TryLockError::Error(error)) => Err(cannot("lock", &path)(error)),
    }
}
