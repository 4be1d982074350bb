//! A task's files, read through cap-std so that no link leads out of its folder.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::{Dir, PermissionsExt};
use sha2::{Digest, Sha256};

const MAX_TEXT: u64 = 1 << 20;
const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 32;
const BUILD_FILES: [&str; 2] = ["Dockerfile", ".dockerignore"];
const BOM: char = '\u{feff}';

pub struct Folder {
    dir: Dir,
    bytes_left: u64,
}

/// Files by relative path, each folder before its content.
#[derive(Clone, Default)]
pub struct Tree(pub BTreeMap<String, Entry>);

#[derive(Clone)]
pub enum Entry {
    Folder,
    File {
        content: Vec<u8>,
        executable: bool,
    },
    /// To something else in the same tree.
    Link(String),
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { dir, bytes_left: MAX_BYTES })
    }

    /// A path that cannot be looked up counts as present, so that reading it says why.
    pub fn has(&self, path: &str) -> bool {
        !self.dir.symlink_metadata(path).is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
    }

    pub fn text(&mut self, path: &str) -> Result<String, String> {
        if self.dir.metadata(path).is_ok_and(|it| it.len() > MAX_TEXT) {
            return Err(format!("{path} is larger than the limit of 1 MiB"));
        }
        match self.entry(path).map_err(cannot_read(path))? {
            Entry::File { content, .. } => {
                clean(&content).ok_or(format!("{path} is not UTF-8 text; save it as UTF-8"))
            }
            _ => Err(format!("{path} is a folder")),
        }
    }

    /// All under `root`; nothing if that is absent.
    pub fn tree(&mut self, root: &str) -> Result<Tree, String> {
        let mut tree = Tree::default();
        let mut folders = Vec::from_iter(self.has(root).then(|| root.to_owned()));
        while let Some(folder) = folders.pop() {
            if folder.matches('/').count() > MAX_DEPTH {
                return Err(format!("{root} is over {MAX_DEPTH} folders deep, or its links loop"));
            }
            for listed in self.dir.read_dir(&folder).map_err(cannot_read(&folder))? {
                let name = listed.map_err(cannot_read(&folder))?.file_name();
                let name = name.to_str().ok_or(format!("a name in {folder} is not UTF-8"))?;
                let path = format!("{folder}/{name}");
                let entry = self.kept_link(&path).map_or_else(|| self.entry(&path), Ok);
                let entry = entry.map_err(cannot_read(&path))?;
                if let Entry::Folder = entry {
                    folders.push(path.clone());
                }
                tree.0.insert(path[root.len() + 1..].into(), entry);
                if tree.0.len() > MAX_ENTRIES {
                    return Err(format!("{root} has more than the limit of {MAX_ENTRIES} files"));
                }
            }
        }
        Ok(tree)
    }

    /// A task may be about its links, so those within the environment stay links.
    fn kept_link(&self, path: &str) -> Option<Entry> {
        let within = path.strip_prefix("environment/").filter(|it| !BUILD_FILES.contains(it))?;
        let target = self.dir.read_link(path).ok()?.into_os_string().into_string().ok()?;
        self.dir.open_dir("environment").ok()?.metadata(within).ok()?;
        Some(Entry::Link(target))
    }

    fn entry(&mut self, path: &str) -> io::Result<Entry> {
        let metadata = self.dir.metadata(path)?;
        if metadata.is_dir() {
            return Ok(Entry::Folder);
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is neither a file nor a folder"));
        }
        let left = self.bytes_left.checked_sub(metadata.len());
        self.bytes_left = left.ok_or(io::Error::other("the task is over the limit of 1 GiB"))?;
        let mut content = Vec::new();
        self.dir.open(path)?.take(metadata.len()).read_to_end(&mut content)?;
        Ok(Entry::File { content, executable: metadata.permissions().mode() & 0o100 != 0 })
    }
}

impl Tree {
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        match self.0.get(path)? {
            Entry::File { content, .. } => Some(content),
            Entry::Folder | Entry::Link(_) => None,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.0.iter().map(|(path, entry)| (path.as_str(), entry))
    }

    /// Takes byte-order marks and CRLF out of scripts. Data stays as it is.
    pub fn clean_scripts(&mut self) {
        for (path, entry) in &mut self.0 {
            let Entry::File { content, .. } = entry else { continue };
            let has_shebang = content.starts_with(b"#!") || content.starts_with(b"\xef\xbb\xbf#!");
            if (has_shebang || path.ends_with(".sh") || path == "Dockerfile")
                && let Some(text) = clean(content)
            {
                *content = text.into();
            }
        }
    }

    pub fn digest(&self) -> String {
        let hash = |entry: &Entry| match entry {
            Entry::Folder => None,
            Entry::Link(target) => Some((format!("link to {target}"), false)),
            Entry::File { content, executable } => {
                Some((hex::encode(Sha256::digest(content)), *executable))
            }
        };
        super::digest(&Vec::from_iter(self.0.iter().map(|(path, entry)| (path, hash(entry)))))
    }

    pub fn tar(&self) -> Vec<u8> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, entry) in &self.0 {
            let (kind, mode, content) = match entry {
                Entry::Folder => (tar::EntryType::Directory, 0o755, &[][..]),
                Entry::Link(_) => (tar::EntryType::Symlink, 0o777, &[][..]),
                Entry::File { content, executable } => {
                    (tar::EntryType::Regular, if *executable { 0o755 } else { 0o644 }, &content[..])
                }
            };
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_mode(mode);
            header.set_size(content.len() as u64);
            // Fixed, so that layers are cached, and after 1980, the earliest that a zip file holds.
            header.set_mtime(1_700_000_000);
            let added = match entry {
                Entry::Link(target) => archive.append_link(&mut header, path, target),
                _ => archive.append_data(&mut header, path, content),
            };
            added.expect("paths are relative");
        }
        archive.into_inner().expect("memory takes every write")
    }
}

pub fn is_unclean(content: &[u8]) -> bool {
    clean(content).is_some_and(|text| text.len() != content.len())
}

fn clean(content: &[u8]) -> Option<String> {
    Some(std::str::from_utf8(content).ok()?.trim_start_matches(BOM).replace("\r\n", "\n"))
}

fn cannot_read(path: &str) -> impl Fn(io::Error) -> String {
    move |error| match (error.kind(), error.raw_os_error()) {
        // cap-std's own refusals carry no code of the system's.
        (io::ErrorKind::PermissionDenied, None) => {
            format!("{path} leads out of the task by a link")
        }
        (io::ErrorKind::NotFound, _) => format!("{path} is missing"),
        _ => format!("cannot read {path}: {error}"),
    }
}
