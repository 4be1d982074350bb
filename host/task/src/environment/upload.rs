//! Copies files into an environment with nothing but a shell and `dd`; an image may lack `tar`.

use std::fmt::Write;

use super::Environment;
use super::channel::{MAX_INPUT, quote};
use crate::error::Result;
use crate::task::tree::Entry;

/// A batch is sent once it is this large, and no piece of a file is larger.
const BATCH: usize = MAX_INPUT / 4;

impl Environment {
    /// Puts entries into `folder`. The command `before` runs first, and `after` last, in `folder`.
    pub(super) fn upload<'a>(
        &self,
        folder: &str,
        entries: impl IntoIterator<Item = (&'a str, &'a Entry)>,
        before: &str,
        after: &str,
    ) -> Result<()> {
        let (purpose, folder) = (format!("copy files to {folder}"), quote(folder));
        let mut script = format!("set -e\n{before}\nmkdir -p {folder}\ncd {folder}\n");
        let mut data = Vec::new();
        for (path, entry) in entries {
            let path = quote(&format!("./{path}"));
            let Entry::File { content, executable } = entry else {
                _ = match entry {
                    Entry::Link(target) => writeln!(script, "ln -sfn -- {} {path}", quote(target)),
                    _ => writeln!(script, "mkdir -p {path}"),
                };
                continue;
            };
            _ = writeln!(script, ": >{path}");
            for piece in content.chunks(BATCH) {
                // Standard input is a file, so one read of `dd` gets the whole piece.
                _ = writeln!(script, "dd bs={} count=1 status=none >>{path}", piece.len());
                data.extend(piece);
                if script.len() + data.len() >= BATCH {
                    self.run_as_root(&purpose, &script, &data)?;
                    (script, data) = (format!("set -e\ncd {folder}\n"), Vec::new());
                }
            }
            if *executable {
                _ = writeln!(script, "chmod +x {path}");
            }
        }
        self.run_as_root(&purpose, &(script + after), &data).map(drop)
    }
}
