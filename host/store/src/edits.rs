//! A file that the run writes, and that its user has changed since.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{Run, StoreError};

impl Run {
    /// Keeps a copy of a file that is about to be replaced, as `edited-HASH` beside it, unless its
    /// text `is_known`. A byte-order mark or CRLF is no edit.
    pub fn keep_edits(
        &self,
        name: &Path,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<(), StoreError> {
        if let Ok(bytes) = std::fs::read(self.folder().join(name))
            && !is_known(&encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
        {
            let copy = name.with_file_name(format!("edited-{:.8x}", Sha256::digest(&bytes)));
            self.write_file(&copy.with_extension(name.extension().unwrap_or_default()), &bytes)?;
        }
        Ok(())
    }
}
