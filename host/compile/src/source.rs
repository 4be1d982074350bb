use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytesize::ByteSize;
use roundpen_sandbox::{Fault, FaultKind, HostError};
use sha2::{Digest, Sha256};

use crate::Language;
use crate::cache::cannot;

/// An untrusted harness or game, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) language: Language,
    bytes: Vec<u8>,
}

impl Source {
    /// Source held in memory. `name` is the file name that diagnostics show.
    pub fn new(name: impl Into<String>, language: Language, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), language, bytes: bytes.into() }
    }

    /// Reads a `.py`, `.rs` or `.wasm` file. Guests learn its name, but not its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, HostError> {
        let path = path.as_ref();
        let file = File::open(path).map_err(cannot("read", path))?;
        let language = Language::of(path).ok_or_else(|| {
            HostError::new(format!("{} is not a .py, .rs or .wasm file", path.display()))
        })?;
        let mut bytes = Vec::new();
        // Reading stops one byte past the limit, which is enough for `bytes` to refuse the file.
        file.take(language.max_bytes() + 1)
            .read_to_end(&mut bytes)
            .map_err(cannot("read", path))?;
        Ok(Self::new(path.file_name().unwrap_or_default().to_string_lossy(), language, bytes))
    }

    /// Its file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is written in.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The content, unless it is past the limit for its language.
    pub fn bytes(&self) -> Result<&[u8], Fault> {
        let limit = self.language.max_bytes();
        if self.bytes.len() as u64 > limit {
            return Err(
                self.compile_error(format!("is larger than the limit of {}", ByteSize(limit)))
            );
        }
        Ok(&self.bytes)
    }

    /// The SHA-256 of its bytes, in hexadecimal. Runs and built components store it.
    pub fn digest(&self) -> Result<String, Fault> {
        Ok(hex::encode(Sha256::digest(self.bytes()?)))
    }

    /// The content as text, with no byte-order mark and with `\n` for every line's end.
    /// It is UTF-8, unless a mark says that it is UTF-16.
    pub fn text(&self) -> Result<String, Fault> {
        let (text, _, is_broken) = encoding_rs::UTF_8.decode(self.bytes()?);
        let text = match text.contains('\r') {
            true => text.replace("\r\n", "\n").replace('\r', "\n"),
            false => text.into_owned(),
        };
        // UTF-16 without a byte-order mark decodes as text with NUL characters in it.
        let Some(at) = text.find(if is_broken { '\u{fffd}' } else { '\0' }) else {
            return Ok(text);
        };
        let line = 1 + text[..at].matches('\n').count();
        Err(self.compile_error(format!("is not UTF-8 text (see line {line}); save it as UTF-8")))
    }

    pub(crate) fn compile_error(&self, why: impl std::fmt::Display) -> Fault {
        Fault::new(FaultKind::CompileError, format!("{} {why}", self.name))
    }
}
