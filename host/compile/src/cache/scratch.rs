//! Where an entry is built, before it is renamed into place.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::files::{self, FOLDER_MODE};

pub const FOLDER: &str = "scratch";
/// With a key and a dot after it, this tells our files from those of a user's own `scratch`.
const PREFIX: &str = "roundpen-";

/// Removed on drop.
pub struct Scratch {
    folder: TempDir,
    lease: File,
    lock_path: PathBuf,
}

/// The sole right to build or repair an entry.
pub struct Turn {
    path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new(root: &Path, kind: &str, key: &str) -> io::Result<Self> {
        let parent = root.join(FOLDER);
        for folder in [&root.join(kind), &parent] {
            DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(folder)?;
        }
        sweep(root);
        let prefix = format!("{PREFIX}{key}.");
        let lock_path = parent.join(format!("{prefix}lock"));
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o700));
        loop {
            let folder = builder.tempdir_in(&parent)?;
            match files::lease(folder.path()) {
                // Another process swept it away before it was locked.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                lease => return Ok(Self { folder, lease: lease?, lock_path }),
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn wait_for_turn(&self) -> io::Result<Turn> {
        loop {
            let lock = File::create(&self.lock_path)?;
            lock.lock()?;
            if files::is_at(&lock, &self.lock_path) {
                return Ok(Turn { path: self.lock_path.clone(), _lock: lock });
            }
        }
    }

    /// The lock goes with the folder, so a new entry cannot be evicted before it is used.
    pub fn publish(self, entry: &Path) -> io::Result<File> {
        fs::rename(self.path(), entry)?;
        let _ = self.folder.keep();
        Ok(self.lease)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // If the lock file cannot be removed now, a later sweep removes it.
        let _ = fs::remove_file(&self.path);
    }
}

/// Removes what killed builds have left.
pub fn sweep(root: &Path) {
    for found in fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten() {
        let name = found.file_name();
        let parts = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.split_once('.'));
        if parts.is_some_and(|(key, _)| super::is_key(key))
            && let Some(_lock) = files::try_lock_exclusive(&found.path())
        {
            // A child of the killed process may still be writing there. The next sweep tries again.
            let _ = files::remove(&found.path());
        }
    }
}
