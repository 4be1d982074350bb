//! Files and their locks, with errors that name the path.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use roundpen_sandbox::HostError;
use tempfile::TempDir;

/// Others may read, so that one set-up serves every user of an image.
pub const FOLDER_MODE: u32 = 0o755;

/// A shared lock on a folder. It is not found if it was removed while this waited.
pub fn lease(folder: &Path) -> io::Result<File> {
    let file = File::open(folder)?;
    file.lock_shared()?;
    if is_at(&file, folder) { Ok(file) } else { Err(ErrorKind::NotFound.into()) }
}

/// An exclusive lock, unless someone holds one of any kind.
pub fn try_lock_exclusive(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|file| file.try_lock().is_ok() && is_at(file, path))
}

/// Whether the path still names this file, and is no link to it.
pub fn is_at(file: &File, path: &Path) -> bool {
    let identity = |data: fs::Metadata| (data.dev(), data.ino());
    let [opened, named] = [file.metadata(), path.symlink_metadata()].map(|it| it.map(identity));
    matches!((opened, named), (Ok(opened), Ok(named)) if opened == named)
}

/// Removes a file or a whole folder, and follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata()?.is_dir() {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    }
}

/// A new folder in `parent`, removed on drop.
pub fn private_folder(parent: &Path) -> Result<TempDir, HostError> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("roundpen-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(parent).map_err(cannot("write", parent))
}

pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> HostError + 'a {
    move |error| HostError::because(format!("cannot {verb} {}", path.display()), error)
}

pub fn read(path: &Path) -> Result<Vec<u8>, HostError> {
    fs::read(path).map_err(cannot("read", path))
}

pub fn read_text(path: &Path) -> Result<String, HostError> {
    fs::read_to_string(path).map_err(cannot("read", path))
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), HostError> {
    fs::write(path, content).map_err(cannot("write", path))
}
