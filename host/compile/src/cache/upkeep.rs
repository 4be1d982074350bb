//! Listing, evicting and clearing. Only folders that carry their own seal count as entries, since
//! the cache may share its folder with anything.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use roundpen_sandbox::HostError;
use serde::Serialize;

use super::{Cache, cannot, files, is_key, scratch, seal};

/// A running total of bytes, which spares most builds a listing. It may be too high.
const TOTAL_SIZE: &str = "roundpen-tally";

/// What a cache holds.
#[derive(Debug, Serialize)]
pub struct CacheContents {
    /// Its folder.
    pub cache: String,
    /// The size of all entries.
    pub bytes: u64,
    /// The size past which entries are evicted.
    pub limit: Option<u64>,
    /// Each kind of entry, by the name of its folder.
    pub shelves: BTreeMap<String, CacheUsage>,
}

/// A number of entries, and their size.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CacheUsage {
    /// How many there are.
    pub entries: u64,
    /// Their size in all.
    pub bytes: u64,
}

/// What [`Cache::clear`] did.
#[derive(Debug, Default, Serialize)]
pub struct Cleared {
    /// What is gone.
    pub removed: CacheUsage,
    /// What stays, because a running process holds it.
    pub in_use: CacheUsage,
}

struct ListedEntry {
    kind: String,
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Cache {
    /// Lists the cache, and changes nothing. Fails for one that commands would refuse.
    pub fn contents(&self) -> Result<CacheContents, HostError> {
        self.check_private(&self.root.join(scratch::FOLDER))?;
        let mut shelves = BTreeMap::<String, CacheUsage>::new();
        for entry in self.list_entries().map_err(cannot("read the cache", &self.root))? {
            shelves.entry(entry.kind).or_default().add(entry.bytes);
        }
        shelves.keys().try_for_each(|kind| self.check_private(&self.root.join(kind)))?;
        let bytes = shelves.values().map(|kind| kind.bytes).sum();
        let cache = self.root.display().to_string();
        Ok(CacheContents { cache, bytes, limit: self.limit, shelves })
    }

    /// Whether this user may add entries.
    pub fn is_writable(&self) -> bool {
        let nearest = self.root.ancestors().find(|folder| folder.exists());
        nearest.is_some_and(|it| rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_ok())
    }

    /// Removes every entry that no process is using, and what killed builds have left.
    pub fn clear(&self) -> Result<Cleared, HostError> {
        scratch::sweep(&self.root);
        let mut cleared = Cleared::default();
        for entry in self.list_entries().map_err(cannot("read the cache", &self.root))? {
            match entry.evict().map_err(cannot("remove", &entry.path))? {
                true => cleared.removed.add(entry.bytes),
                false => cleared.in_use.add(entry.bytes),
            }
        }
        Ok(cleared)
    }

    /// Counts a new entry, and evicts if that passes the limit.
    pub(super) fn make_room(&self, added: u64) -> io::Result<()> {
        let mut options = File::options();
        let total_size =
            options.read(true).write(true).create(true).open(self.root.join(TOTAL_SIZE))?;
        total_size.lock()?;
        let before =
            io::read_to_string(&total_size).ok().and_then(|it| it.trim().parse::<u64>().ok());
        let limit = self.limit.unwrap_or(u64::MAX);
        let total = match before.map(|before| before.saturating_add(added)) {
            Some(total) if total <= limit => total,
            _ => self.trim(limit)?,
        };
        total_size.write_all_at(format!("{total:20}\n").as_bytes(), 0)
    }

    /// Returns the size that is left.
    fn trim(&self, limit: u64) -> io::Result<u64> {
        let mut entries = self.list_entries()?;
        entries.sort_by_key(|entry| entry.used);
        let mut total = entries.iter().map(|entry| entry.bytes).sum();
        // Eviction goes down to 90%, so that a full cache is not listed for every new entry.
        let target = if total > limit { limit - limit / 10 } else { total };
        for entry in entries {
            if total > target && entry.evict().unwrap_or(false) {
                total -= entry.bytes;
            }
        }
        Ok(total)
    }

    fn list_entries(&self) -> io::Result<Vec<ListedEntry>> {
        let kinds = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            kinds => kinds?.flatten(),
        };
        let in_kinds = kinds.flat_map(|kind| fs::read_dir(kind.path())).flatten().flatten();
        let named = in_kinds.filter(|found| found.file_name().to_str().is_some_and(is_key));
        let entries = named.filter_map(|found| {
            let (path, data) = (found.path(), found.metadata().ok().filter(|it| it.is_dir())?);
            let kind = path.parent()?.file_name()?.to_string_lossy().into_owned();
            Some(ListedEntry {
                kind,
                bytes: seal::bytes(&path)?,
                used: data.modified().ok()?,
                path,
            })
        });
        Ok(entries.collect())
    }
}

impl ListedEntry {
    /// Whether it is gone.
    fn evict(&self) -> io::Result<bool> {
        match files::try_lock_exclusive(&self.path) {
            Some(_lock) => seal::remove(&self.path).map(|()| true),
            None => Ok(!self.path.exists()),
        }
    }
}

impl CacheUsage {
    fn add(&mut self, bytes: u64) {
        self.entries += 1;
        self.bytes += bytes;
    }
}
