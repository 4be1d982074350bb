//! Built things, each in `KIND/KEY` under the hash of all that it was built from.
//!
//! Whoever builds or uses a folder holds a shared lock on it, and only a folder that can be locked
//! exclusively is evicted or swept. The system drops the locks of a killed process.

mod files;
mod scratch;
mod seal;
mod upkeep;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use bytesize::{ByteSize, GIB};
pub(crate) use files::{cannot, private_folder, read, read_text, write};
use roundpen_sandbox::{Error, HostError};
use scratch::Scratch;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
pub use upkeep::{CacheContents, CacheUsage, Cleared};

const KEY_BYTES: usize = 16;
/// Room for the interpreters, and for some thousands of Rust harnesses.
const DEFAULT_LIMIT: u64 = 4 * GIB;

/// A folder of built things. An entry appears whole or not at all, is checked before it is used,
/// and is built again if it is damaged.
#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
    /// When a new entry takes the cache past this many bytes, the least recently used ones go.
    limit: Option<u64>,
    announce: Arc<dyn Fn(&str) + Send + Sync>,
    /// Locks on the installed entries, whose files may be read at any later time.
    leases: Arc<Mutex<HashMap<PathBuf, File>>>,
}

/// A built folder, which stays for as long as this does.
pub(crate) struct Entry {
    pub path: PathBuf,
    _lease: Option<File>,
    /// Set where the cache is read-only.
    _temporary: Option<TempDir>,
}

impl Cache {
    /// The cache in `root`, which is created when first needed, with the default limit.
    pub fn at(root: impl AsRef<Path>) -> Result<Self, HostError> {
        let root = root.as_ref();
        let root = std::path::absolute(root).map_err(cannot("use", root))?;
        let limit = Some(DEFAULT_LIMIT);
        Ok(Self { root, limit, announce: Arc::new(|_| {}), leases: Arc::default() })
    }

    /// The cache in `ROUNDPEN_CACHE`, or else `roundpen` in the user's cache folder, with the limit
    /// in `ROUNDPEN_CACHE_LIMIT`.
    pub fn for_user() -> Result<Self, HostError> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let chosen = variable("ROUNDPEN_CACHE").map(PathBuf::from);
        let root = chosen.or_else(|| Some(user_caches()?.join("roundpen")));
        let root =
            root.ok_or_else(|| HostError::new("there is no home folder; set ROUNDPEN_CACHE"));
        let cache = Self::at(root?)?;
        match variable("ROUNDPEN_CACHE_LIMIT") {
            Some(text) => Ok(Self { limit: parse_limit(&text.to_string_lossy())?, ..cache }),
            None => Ok(cache),
        }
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

    /// An entry that is too slow to build for every run, so it must be kept. It stays for as long
    /// as this cache or a clone of it does.
    pub(crate) fn installed(
        &self,
        kind: &str,
        key: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let path = self.root.join(kind).join(key);
        let lease = match self.find(&path)? {
            Some(lease) => lease,
            None => {
                let scratch = Scratch::new(&self.root, kind, key).map_err(|error| {
                    let state = if path.exists() { "has a damaged" } else { "lacks" };
                    self.unwritable(error, &format!("{state} {kind} and "))
                })?;
                self.fill(&path, scratch, build)?
            }
        };
        self.leases.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone(), lease);
        Ok(path)
    }

    /// An entry that is built in a temporary folder if the cache is read-only.
    pub(crate) fn built(
        &self,
        kind: &str,
        key: &str,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<Entry, Error> {
        let path = self.root.join(kind).join(key);
        let lease = match self.find(&path)? {
            Some(lease) => lease,
            None => match Scratch::new(&self.root, kind, key) {
                Ok(scratch) => self.fill(&path, scratch, build)?,
                Err(error) if is_read_only(&error) => {
                    let folder = private_folder(&std::env::temp_dir())?;
                    build(folder.path())?;
                    let path = folder.path().to_owned();
                    return Ok(Entry { path, _lease: None, _temporary: Some(folder) });
                }
                Err(error) => return Err(self.unwritable(error, "").into()),
            },
        };
        Ok(Entry { path, _lease: Some(lease), _temporary: None })
    }

    /// A lock on the entry, if it is there and whole.
    fn find(&self, entry: &Path) -> Result<Option<File>, HostError> {
        self.check_private(entry)?;
        let found = files::lease(entry).and_then(|lease| Ok(seal::holds(entry)?.then_some(lease)));
        match found {
            Ok(Some(lease)) => {
                // Eviction goes by this time. A read-only cache evicts nothing, so failing is fine.
                let _ = lease.set_modified(SystemTime::now());
                Ok(Some(lease))
            }
            Err(error) if !is_missing(&error) => Err(cannot("read", entry)(error)),
            _ => Ok(None),
        }
    }

    fn fill(
        &self,
        entry: &Path,
        scratch: Scratch,
        build: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<File, Error> {
        // Whoever can write to the scratch folder's parent could swap in another folder.
        self.check_private(scratch.path())?;
        let unwritable = |error| self.unwritable(error, "");
        let _turn = scratch.wait_for_turn().map_err(unwritable)?;
        if let Some(lease) = self.find(entry)? {
            return Ok(lease);
        }
        if entry.symlink_metadata().is_ok() {
            self.announce(&format!("Replacing {}, which is damaged", entry.display()));
            seal::remove(entry).map_err(unwritable)?;
        }
        build(scratch.path()).map_err(|error| match error {
            Error::Host(error) if tells_of_full_disk(&error) => self.full(error).into(),
            other => other,
        })?;
        let bytes = seal::make(scratch.path(), entry).map_err(unwritable)?;
        let lease = scratch.publish(entry).map_err(unwritable)?;
        // A failed eviction does not spoil this entry, and the next build evicts again.
        let _ = self.make_room(bytes);
        Ok(lease)
    }

    /// Entries are run as native code, so nobody else may have had the chance to write one.
    fn check_private(&self, entry: &Path) -> Result<(), HostError> {
        let trusted = [0, rustix::process::geteuid().as_raw()];
        for folder in entry.ancestors().take_while(|folder| folder.starts_with(&self.root)) {
            let data = match fs::metadata(folder) {
                Err(error) if is_missing(&error) => continue,
                data => data.map_err(cannot("read", folder))?,
            };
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

    fn unwritable(&self, error: io::Error, state: &str) -> HostError {
        if tells_of_full_disk(&error) {
            return self.full(error);
        }
        HostError::new(format!(
            "the cache {} {state}cannot be written to ({error}); run `roundpen setup` where it \
             can, or point ROUNDPEN_CACHE at another folder",
            self.root.display()
        ))
    }

    fn full(&self, cause: impl std::fmt::Display) -> HostError {
        HostError::new(format!(
            "{cause}\nThe cache {} needs room: free some, run `roundpen cache clear`, or point \
             ROUNDPEN_CACHE at another disk",
            self.root.display()
        ))
    }
}

/// The `dirs` crate would link copyleft code for this.
fn user_caches() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    chosen.filter(|path| path.is_absolute()).or_else(|| Some(std::env::home_dir()?.join(usual)))
}

fn parse_limit(text: &str) -> Result<Option<u64>, HostError> {
    match text.trim() {
        "none" => Ok(None),
        size => size.parse().map(|ByteSize(bytes)| Some(bytes)).map_err(|_| {
            HostError::new(format!("ROUNDPEN_CACHE_LIMIT is {text:?}; use a size (20GiB) or none"))
        }),
    }
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

/// Unlike a lack of memory or descriptors, which says nothing of an entry.
fn is_missing(error: &io::Error) -> bool {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory | PermissionDenied)
}

/// By the system's own words, since builds fail in child processes too.
fn tells_of_full_disk(error: &impl ToString) -> bool {
    let text = error.to_string().to_lowercase();
    text.contains("no space left on device") || text.contains("quota exceeded")
}

pub(crate) fn key(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..KEY_BYTES])
}

fn is_key(text: &str) -> bool {
    text.len() == 2 * KEY_BYTES && text.bytes().all(|it| it.is_ascii_hexdigit())
}
