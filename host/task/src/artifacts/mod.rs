//! What was copied out of an agent's environment, for a separate verifier and for the user.

pub(crate) mod archive;

use std::io;
use std::path::Path;

use archive::{Archive, Kind};
use cap_std::fs::Dir;
use serde_json::json;

use crate::task::artifact::{Artifact, MANIFEST};

/// A trial's artifacts, in memory.
#[derive(Default)]
pub struct Artifacts(pub(crate) Vec<(Artifact, Outcome)>);

pub(crate) enum Outcome {
    /// An archive of that one file, under its own name.
    File(Archive),
    Folder(Archive),
    Missing,
    /// It overlaps an earlier artifact.
    Skipped,
    /// It is there, and could not be copied for this reason.
    Failed(String),
}

impl Artifacts {
    /// Why each artifact that exists could not be copied.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(artifact, outcome)| match outcome {
            Outcome::Failed(why) => Some(format!("cannot copy {}: {why}", artifact.source)),
            _ => None,
        })
    }

    /// Replaces a folder with the artifacts and their `manifest.json`. No file is executable.
    /// There is no folder if the task declares no artifacts and /logs/artifacts is empty.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        match &self.0[..] {
            [(_, Outcome::Folder(files))] if files.0.is_empty() => return Ok(()),
            [] | [(_, Outcome::Missing)] => return Ok(()),
            _ => std::fs::create_dir_all(folder)?,
        }
        let dir = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
        let manifest = Vec::from_iter(self.0.iter().map(|(artifact, outcome)| {
            let Artifact { source, destination, .. } = artifact;
            json!({ "source": source, "destination": destination, "status": outcome.status() })
        }));
        dir.write(MANIFEST, serde_json::to_vec_pretty(&manifest)?)?;
        for (Artifact { destination, .. }, outcome) in &self.0 {
            match outcome {
                Outcome::File(file) => {
                    dir.create_dir_all(destination.parent().unwrap_or(Path::new("")))?;
                    file.0.values().try_for_each(|it| write(&dir, destination, &it.kind))?;
                }
                Outcome::Folder(files) => {
                    dir.create_dir_all(destination)?;
                    let dir = dir.open_dir(destination)?;
                    files.0.iter().try_for_each(|(path, it)| write(&dir, path, &it.kind))?;
                }
                Outcome::Missing | Outcome::Skipped | Outcome::Failed(_) => {}
            }
        }
        Ok(())
    }
}

impl Outcome {
    fn status(&self) -> &'static str {
        match self {
            Self::Folder(files) if files.0.is_empty() => "empty",
            Self::File(_) | Self::Folder(_) => "ok",
            Self::Missing => "missing",
            Self::Skipped => "skipped",
            Self::Failed(_) => "failed",
        }
    }
}

fn write(dir: &Dir, path: &Path, kind: &Kind) -> io::Result<()> {
    match kind {
        Kind::Folder => dir.create_dir_all(path),
        Kind::File(content) => dir.write(path, content),
        Kind::Link(target) => dir.symlink(target, path),
    }
}
