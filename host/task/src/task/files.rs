//! A task's files, read through cap-std so that no link leads out of its folder.

use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::{Dir, PermissionsExt};

use super::ignored::{self, Ignored};
use super::tree::{Entry, Tree, clean};

const MAX_TEXT: u64 = 1 << 20;
const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 32;
const BUILD_FILES: [&str; 2] = ["Dockerfile", ".dockerignore"];

pub struct Folder {
    dir: Dir,
    bytes_left: u64,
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

    /// All under `root` that is not ignored, with links followed; nothing if `root` is absent.
    pub fn tree(&mut self, root: &str) -> Result<Tree, String> {
        self.walk(root, false)
    }

    /// All under `root`, as the context of a build.
    pub fn context(&mut self, root: &str) -> Result<Tree, String> {
        self.walk(root, true)
    }

    fn walk(&mut self, root: &str, is_context: bool) -> Result<Tree, String> {
        let mut tree = Tree::default();
        let heeds_rules = !is_context;
        let top = || (root.to_owned(), Ignored::default());
        let mut folders = Vec::from_iter(self.has(root).then(top));
        while let Some((folder, mut ignored)) = folders.pop() {
            if folder.matches('/').count() > MAX_DEPTH {
                return Err(format!("{root} is over {MAX_DEPTH} folders deep, or its links loop"));
            }
            let rules = format!("{folder}/{}", ignored::FILE_NAME);
            if heeds_rules && self.has(&rules) {
                ignored.add(&folder, &self.text(&rules)?)?;
            }
            for listed in self.dir.read_dir(&folder).map_err(cannot_read(&folder))? {
                let name = listed.map_err(cannot_read(&folder))?.file_name();
                let name = name.to_str().ok_or(format!("a name in {folder} is not UTF-8"))?;
                let path = format!("{folder}/{name}");
                if heeds_rules && ignored.has(&path, || self.dir.is_dir(&path)) {
                    continue;
                }
                let link = is_context.then(|| self.kept_link(root, &path)).flatten();
                let entry = link.map_or_else(|| self.entry(&path), Ok);
                let entry = entry.map_err(cannot_read(&path))?;
                if let Entry::Folder = entry {
                    folders.push((path.clone(), ignored.clone()));
                }
                tree.0.insert(path[root.len() + 1..].into(), entry);
                if tree.0.len() > MAX_ENTRIES {
                    return Err(format!("{root} has more than the limit of {MAX_ENTRIES} files"));
                }
            }
        }
        Ok(tree)
    }

    /// A task may be about its links, so those within a context stay links.
    fn kept_link(&self, root: &str, path: &str) -> Option<Entry> {
        let within = path.get(root.len() + 1..).filter(|it| !BUILD_FILES.contains(it))?;
        let target = self.dir.read_link(path).ok()?.into_os_string().into_string().ok()?;
        self.dir.open_dir(root).ok()?.metadata(within).ok()?;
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
