//! A folder's files, in memory.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

const BOM: char = '\u{feff}';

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
        digest(&Vec::from_iter(self.0.iter().map(|(path, entry)| (path, hash(entry)))))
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

pub fn digest(of: &impl serde::Serialize) -> String {
    hex::encode(Sha256::digest(serde_json::to_vec(of).expect("it is plain data")))
}

pub fn is_unclean(content: &[u8]) -> bool {
    clean(content).is_some_and(|text| text.as_bytes() != content)
}

pub fn clean(content: &[u8]) -> Option<String> {
    let text = std::str::from_utf8(content).ok()?.trim_start_matches(BOM);
    // Beside line feeds, a lone carriage return is meant as it is.
    Some(text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"))
}
