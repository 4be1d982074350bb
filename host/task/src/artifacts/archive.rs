//! The files of one artifact. The agent could replace `tar`, so nothing in an archive is trusted.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use tar::EntryType;

use crate::task::artifact::inner_path;

/// As many as Linux follows in one path.
const MAX_LINKS: u32 = 40;

/// By relative path. Every parent is a folder that comes earlier, and no link leads outside.
#[derive(Default)]
pub struct Archive(pub BTreeMap<PathBuf, Member>);

pub struct Member {
    pub kind: Kind,
    mode: u32,
    modified: u64,
}

#[derive(Clone)]
pub enum Kind {
    Folder,
    File(Vec<u8>),
    Link(PathBuf),
}

impl Archive {
    /// Leaves out special files, and links that lead outside. `room` is how many bytes are left.
    pub fn read(tar: &[u8], room: &mut u64) -> io::Result<Self> {
        let mut archive = Self::default();
        for entry in tar::Archive::new(tar).entries()? {
            let mut entry = entry?;
            let Some(path) = inner_path(&entry.path()?).filter(|it| archive.can_add(it)) else {
                continue;
            };
            let (header, target) = (entry.header().clone(), entry.link_name()?.map(PathBuf::from));
            let kind = match (header.entry_type(), target) {
                (EntryType::Directory, _) => Kind::Folder,
                (EntryType::Symlink, Some(target)) => Kind::Link(target),
                (EntryType::Link, Some(target)) => {
                    match inner_path(&target).and_then(|it| archive.0.get(&it)) {
                        Some(original) => original.kind.clone(),
                        None => continue,
                    }
                }
                (EntryType::Regular | EntryType::GNUSparse, _) => {
                    let mut content = Vec::new();
                    entry.by_ref().take(*room + 1).read_to_end(&mut content)?;
                    Kind::File(content)
                }
                _ => continue,
            };
            let mode = match &kind {
                Kind::File(content) => {
                    let left = room.checked_sub(content.len() as u64);
                    *room = left.ok_or(io::ErrorKind::FileTooLarge)?;
                    file_mode(header.mode()?)
                }
                Kind::Folder | Kind::Link(_) => 0o755,
            };
            archive.0.insert(path, Member { kind, mode, modified: header.mtime().unwrap_or(0) });
        }
        let escaping = Vec::from_iter(archive.0.keys().filter(|it| archive.escapes(it)).cloned());
        escaping.iter().for_each(|path| _ = archive.0.remove(path));
        Ok(archive)
    }

    /// An archive in which root owns everything.
    pub fn tar(&self) -> io::Result<Vec<u8>> {
        let mut builder = tar::Builder::new(Vec::new());
        for (path, Member { kind, mode, modified }) in &self.0 {
            let (entry_type, content) = match kind {
                Kind::Folder => (EntryType::Directory, &[][..]),
                Kind::File(content) => (EntryType::Regular, &content[..]),
                Kind::Link(_) => (EntryType::Symlink, &[][..]),
            };
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(entry_type);
            header.set_size(content.len() as u64);
            header.set_mode(*mode);
            header.set_mtime(*modified);
            header.set_uid(0);
            header.set_gid(0);
            match kind {
                Kind::Link(target) => builder.append_link(&mut header, path, target)?,
                _ => builder.append_data(&mut header, path, content)?,
            }
        }
        builder.into_inner()
    }

    fn can_add(&self, path: &Path) -> bool {
        let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
        let is_folder = |path| matches!(self.0.get(path), Some(Member { kind: Kind::Folder, .. }));
        parent.is_none_or(is_folder) && !self.0.contains_key(path)
    }

    fn escapes(&self, path: &Path) -> bool {
        self.resolve(PathBuf::new(), path, &mut 0).is_none()
    }

    /// Where a path leads from `here`, through the archive's own links. None is outside, or a loop.
    fn resolve(&self, mut here: PathBuf, path: &Path, followed: &mut u32) -> Option<PathBuf> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => here.pop().then_some(())?,
                Component::RootDir | Component::Prefix(_) => return None,
                Component::Normal(name) => match self.0.get(&here.join(name)).map(|it| &it.kind) {
                    Some(Kind::Link(_)) if *followed == MAX_LINKS => return None,
                    Some(Kind::Link(target)) => {
                        *followed += 1;
                        here = self.resolve(here, target, followed)?;
                    }
                    _ => here.push(name),
                },
            }
        }
        Some(here)
    }
}

/// As Harbor leaves it: no special bits, writable by the owner alone, and executable only if it
/// is for the owner.
fn file_mode(mode: u32) -> u32 {
    mode & if mode & 0o100 == 0 { 0o644 } else { 0o755 } | 0o600
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a type, a name, and a link's target or a file's content.
    fn read(entries: &[(EntryType, &str, &str)], mut room: u64) -> io::Result<Vec<String>> {
        let mut builder = tar::Builder::new(Vec::new());
        for &(kind, name, rest) in entries {
            let (target, content) = if kind.is_file() { ("", rest) } else { (rest, "") };
            let mut header = tar::Header::new_old();
            // The library's own setters refuse the names that are to be tried.
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
            header.set_entry_type(kind);
            header.set_mode(0o644);
            header.set_size(content.len() as u64);
            header.set_cksum();
            builder.append(&header, content.as_bytes())?;
        }
        let archive = Archive::read(&builder.into_inner()?, &mut room)?;
        Ok(archive.0.keys().map(|path| path.display().to_string()).collect())
    }

    #[test]
    fn nothing_in_an_archive_leads_out_of_it() {
        use EntryType::{Char, Directory, Link, Regular, Symlink};
        let entries = [
            (Directory, "./d/", ""),
            (Regular, "../up", "x"),
            (Regular, "/absolute", "x"),
            (Symlink, "d/top", ".."),
            (Symlink, "round-about", "d/top/.."),
            (Symlink, "tests", "/tests"),
            (Regular, "tests/test.sh", "x"),
            (Directory, "tests", ""),
            (Symlink, "loop", "loop"),
            (Link, "hard", "/etc/passwd"),
            (Char, "device", ""),
        ];
        assert_eq!(read(&entries, 100).unwrap(), ["d", "d/top"]);
    }

    #[test]
    fn each_hard_link_counts_against_the_limit() {
        let entries = [(EntryType::Regular, "a", "12345"), (EntryType::Link, "b", "a")];
        assert_eq!(read(&entries, 10).unwrap(), ["a", "b"]);
        assert_eq!(read(&entries, 9).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
