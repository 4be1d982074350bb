use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use roundpen_sandbox::{Error, HostError};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// No build takes this long, so older scratch folders were left by killed processes.
const ABANDONED_AFTER: Duration = Duration::from_secs(2 * 60 * 60);
/// Others may read, so that one set-up serves every user of an image.
const FOLDER_MODE: u32 = 0o755;

/// A folder of built things, each under the hash of all that it was built from.
/// An entry appears whole or not at all, and is never changed.
#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
    announce: Arc<dyn Fn(&str) + Send + Sync>,
}

/// A built folder.
pub(crate) struct Entry {
    pub path: PathBuf,
    /// Set where the cache is read-only.
    _temporary: Option<TempDir>,
}

impl Cache {
    /// The cache in `root`, which is created when first needed.
    pub fn at(root: impl AsRef<Path>) -> Result<Self, HostError> {
        let root = root.as_ref();
        let root = std::path::absolute(root).map_err(cannot("use", root))?;
        Ok(Self { root, announce: Arc::new(|_| {}) })
    }

    /// The cache in `ROUNDPEN_CACHE`, or else `roundpen` in the user's cache folder.
    pub fn for_user() -> Result<Self, HostError> {
        let chosen = std::env::var_os("ROUNDPEN_CACHE").filter(|path| !path.is_empty());
        let root = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("roundpen")));
        Self::at(root.ok_or_else(|| HostError::new("there is no home folder; set ROUNDPEN_CACHE"))?)
    }

    /// Calls `announce` with a line of text before each slow, one-time step.
    pub fn on_set_up(mut self, announce: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.announce = Arc::new(announce);
        self
    }

    /// The cache's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn announce(&self, step: &str) {
        (self.announce)(step);
    }

    /// An entry that is too slow to build for every run, so it must be kept.
    pub(crate) fn installed(
        &self,
        shelf: &str,
        key: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let path = self.root.join(shelf).join(key);
        if !path.is_dir() {
            let scratch = self.scratch(shelf).map_err(|error| {
                let root = self.root.display();
                HostError::new(format!(
                    "the cache {root} lacks {shelf} and cannot be written to ({error}); run \
                     `roundpen setup` where it can, or point ROUNDPEN_CACHE at another folder"
                ))
            })?;
            fill(&path, scratch, build)?;
        }
        self.check_private(&path)?;
        Ok(path)
    }

    /// An entry that is built in a temporary folder if the cache is read-only.
    pub(crate) fn built(
        &self,
        shelf: &str,
        key: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<Entry, Error> {
        let path = self.root.join(shelf).join(key);
        if !path.is_dir() {
            match self.scratch(shelf) {
                Ok(scratch) => fill(&path, scratch, build)?,
                Err(error) if is_read_only(&error) => {
                    let folder = private_folder(&std::env::temp_dir())?;
                    build(folder.path())?;
                    return Ok(Entry { path: folder.path().to_owned(), _temporary: Some(folder) });
                }
                Err(error) => return Err(cannot("write", &self.root)(error).into()),
            }
        }
        self.check_private(&path)?;
        Ok(Entry { path, _temporary: None })
    }

    fn scratch(&self, shelf: &str) -> io::Result<TempDir> {
        let scratches = self.root.join("scratch");
        for folder in [&self.root.join(shelf), &scratches] {
            DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(folder)?;
        }
        for old in fs::read_dir(&scratches)?.flatten() {
            let age = old.metadata().and_then(|data| data.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER) {
                // Another process may be sweeping too.
                let _ = fs::remove_dir_all(old.path());
            }
        }
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(scratches)
    }

    /// Entries are run as native code, so nobody else may have had the chance to write one.
    fn check_private(&self, entry: &Path) -> Result<(), HostError> {
        let trusted = [0, rustix::process::geteuid().as_raw()];
        for folder in entry.ancestors().take_while(|folder| folder.starts_with(&self.root)) {
            let data = fs::metadata(folder).map_err(cannot("read", folder))?;
            // A umask may have let the user's own group into a root that the user made.
            let open_to_others = data.mode() & if folder == self.root { 0o002 } else { 0o022 } != 0;
            if open_to_others || !trusted.contains(&data.uid()) {
                return Err(HostError::new(format!(
                    "another user can write to {}, and the cache holds native code; make it \
                     yours alone, or point ROUNDPEN_CACHE at a folder that is",
                    folder.display()
                )));
            }
        }
        Ok(())
    }
}

fn fill(
    entry: &Path,
    scratch: TempDir,
    build: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    // The lock only saves work: the rename is what keeps an entry whole.
    // The system drops it with a killed holder.
    let lock_path = entry.with_extension("lock");
    let lock = File::create(&lock_path).map_err(cannot("write", &lock_path))?;
    lock.lock().map_err(cannot("lock", &lock_path))?;
    let outcome = match entry.is_dir() {
        true => Ok(()),
        false => build(scratch.path())
            .and_then(|()| Ok(publish(scratch.path(), entry).map_err(cannot("write", entry))?)),
    };
    let _ = fs::remove_file(lock_path);
    outcome
}

fn publish(scratch: &Path, entry: &Path) -> io::Result<()> {
    for file in fs::read_dir(scratch)? {
        let file = File::open(file?.path())?;
        file.set_permissions(Permissions::from_mode(file.metadata()?.mode() & FOLDER_MODE))?;
        file.sync_all()?;
    }
    fs::set_permissions(scratch, Permissions::from_mode(FOLDER_MODE))?;
    fs::rename(scratch, entry).or_else(|error| if entry.is_dir() { Ok(()) } else { Err(error) })
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

/// A new folder in `parent`, removed on drop.
pub(crate) fn private_folder(parent: &Path) -> Result<TempDir, HostError> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("roundpen-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(parent).map_err(cannot("write", parent))
}

pub(crate) fn key(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

pub(crate) fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> HostError + 'a {
    move |error| HostError::because(format!("cannot {verb} {}", path.display()), error)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, HostError> {
    fs::read(path).map_err(cannot("read", path))
}

pub(crate) fn read_text(path: &Path) -> Result<String, HostError> {
    fs::read_to_string(path).map_err(cannot("read", path))
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), HostError> {
    fs::write(path, content).map_err(cannot("write", path))
}
