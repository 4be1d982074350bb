//! The file that says that an entry is ours, and what it held when it was built.
//!
//! It guards against accidents. Against other users there are the folders' permissions.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use walkdir::WalkDir;

use super::files::{self, FOLDER_MODE};

/// `KIND/KEY BYTES CHECKSUM`
const SEAL: &str = "roundpen-seal";
/// The [`stamp`] of the files when they last matched the seal.
const CHECKED: &str = "roundpen-checked";
/// File times are coarse, so a write this soon after another could leave them as they were.
const SETTLING_SECONDS: i64 = 2;
const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Paths within an entry, in order.
type Listing = Vec<(PathBuf, Metadata)>;

/// Seals a built folder that is to become `entry`, and returns its size.
pub fn make(folder: &Path, entry: &Path) -> io::Result<u64> {
    let listing = list(folder)?;
    fs::write(folder.join(SEAL), text(folder, entry, &listing)?)?;
    for found in WalkDir::new(folder) {
        let found = found?;
        let mode = found.metadata()?.mode() & FOLDER_MODE;
        let mode = if found.depth() == 0 { FOLDER_MODE } else { mode };
        if !found.path_is_symlink() {
            fs::set_permissions(found.path(), Permissions::from_mode(mode))?;
        }
    }
    Ok(size(&listing))
}

/// Whether the entry holds what it was built with.
///
/// Reading an interpreter through takes longer than all the rest of a start. So that is done once a
/// day, and whenever a file's inode, size or time of change is new, as after any write or copy.
pub fn holds(entry: &Path) -> io::Result<bool> {
    let (seal, listing) = (fs::read(entry.join(SEAL))?, list(entry)?);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
    let stamp = stamp(entry, &seal, &listing, now / DAY_SECONDS);
    if fs::read(entry.join(CHECKED)).is_ok_and(|checked| checked == stamp.as_bytes()) {
        return Ok(true);
    }
    if seal != text(entry, entry, &listing)?.as_bytes() {
        return Ok(false);
    }
    if listing.iter().all(|(_, data)| data.ctime() < now - SETTLING_SECONDS) {
        // In a read-only cache the stamp cannot be written, so every start checks the files.
        let _ = record(entry, &listing, &stamp);
    }
    Ok(true)
}

/// The size of an entry, or nothing if this folder is none of ours.
pub fn bytes(entry: &Path) -> Option<u64> {
    let seal = fs::read_to_string(entry.join(SEAL)).ok()?;
    seal.strip_prefix(&name(entry))?.split(' ').nth(1)?.parse().ok()
}

/// The seal goes last, so what a kill leaves is still known as ours, and as damaged.
pub fn remove(entry: &Path) -> io::Result<()> {
    if entry.symlink_metadata()?.is_dir() {
        for found in fs::read_dir(entry)? {
            let found = found?;
            if found.file_name() != SEAL {
                files::remove(&found.path())?;
            }
        }
    }
    files::remove(entry)
}

fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for found in WalkDir::new(folder).sort_by_file_name() {
        let found = found?;
        let path = found.path().strip_prefix(folder).expect("the walk began there");
        if !found.file_type().is_dir() && path != SEAL && path != CHECKED {
            listing.push((path.to_owned(), found.metadata()?));
        }
    }
    Ok(listing)
}

fn name(entry: &Path) -> String {
    let [kind, key] = [entry.parent().and_then(Path::file_name), entry.file_name()];
    format!("{}/{}", kind.unwrap_or_default().display(), key.unwrap_or_default().display())
}

fn size(listing: &Listing) -> u64 {
    listing.iter().map(|(_, data)| data.len()).sum()
}

fn text(folder: &Path, entry: &Path, listing: &Listing) -> io::Result<String> {
    let mut checksum = crc32fast::Hasher::new();
    for (path, data) in listing {
        checksum.update(path.as_os_str().as_bytes());
        checksum.update(&data.len().to_le_bytes());
        if data.is_file() {
            let mut file = BufReader::with_capacity(128 << 10, File::open(folder.join(path))?);
            while let chunk @ [_, ..] = file.fill_buf()? {
                checksum.update(chunk);
                let length = chunk.len();
                file.consume(length);
            }
        }
    }
    Ok(format!("{} {} {:08x}\n", name(entry), size(listing), checksum.finalize()))
}

fn stamp(entry: &Path, seal: &[u8], listing: &Listing, day: i64) -> String {
    let files = listing.iter().map(|(path, it)| {
        format!("{path:?} {} {} {}.{}\n", it.ino(), it.len(), it.ctime(), it.ctime_nsec())
    });
    let files = String::from_iter(files);
    super::key(&[name(entry).as_bytes(), seal, files.as_bytes(), &day.to_le_bytes()])
}

fn record(entry: &Path, listing: &Listing, stamp: &str) -> io::Result<()> {
    let mut checked = File::create(entry.join(CHECKED))?;
    // The files are synced first, so that a power cut cannot keep the stamp and lose them.
    for (path, _) in listing {
        File::open(entry.join(path))?.sync_all()?;
    }
    io::Write::write_all(&mut checked, stamp.as_bytes())
}
