//! The files beside a run's database.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::StoreError;
use crate::error::cannot;

/// What an exported run's calls are called within its folder.
pub(crate) const EXPORT: &str = "calls.jsonl";
const LOCK: &str = "run.lock";
/// How the name of a file begins until it is whole.
const PARTIAL: &str = ".roundpen-partial-";

/// Writes a file so that no reader sees half of it, and a failure leaves the old one as it was.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let partial = partial_file(folder, content)?;
    partial.as_file().sync_all()?;
    Ok(partial.persist(path).map(drop)?)
}

/// As [`replace_file`], but without waiting for the disk, as a run's database does not either.
pub(crate) fn replace_in_run(run: &Path, path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(run))?;
    Ok(partial_file(run, content)?.persist(path).map(drop)?)
}

fn partial_file(folder: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let as_any_file = fs::Permissions::from_mode(0o666);
    let file =
        tempfile::Builder::new().prefix(PARTIAL).permissions(as_any_file).tempfile_in(folder)?;
    file.as_file().write_all(content)?;
    Ok(file)
}

/// Removes what a killed writer left. The caller must hold the run's lock.
pub(crate) fn remove_partial_files(run: &Path) -> Result<(), StoreError> {
    let entries = fs::read_dir(run).map_err(cannot("read", run))?.flatten();
    let mut partial = entries.filter(|it| it.file_name().to_string_lossy().starts_with(PARTIAL));
    partial.try_for_each(|it| fs::remove_file(it.path()).map_err(cannot("remove", &it.path())))
}

/// A file that a run in this folder would replace, such as `harness.py`.
pub(crate) fn find_harness(folder: &Path) -> Option<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(2).into_iter().flatten();
    let mut files = entries.filter(|it| !it.file_type().is_dir()).map(|it| it.into_path());
    files.find(|path| path.file_stem() == Some("harness".as_ref()))
}

/// The system lets go of the lock when the process ends, however that happens.
pub(crate) fn lock(run: &Path) -> Result<File, StoreError> {
    let path = run.join(LOCK);
    let file = File::create(&path).map_err(cannot("create", &path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(StoreError(format!("{} is in use by another process", run.display())))
        }
        Err(TryLockError::Error(error)) => Err(cannot("lock", &path)(error)),
    }
}
