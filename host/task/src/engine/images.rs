//! Building and pulling images. None is ever removed.

use std::fs::Permissions;
use std::mem::take;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;

use super::Engine;
use super::containers::{Containers, Image};
use crate::error::Result;
use crate::task::tree::digest;
use crate::{Task, TaskError};

/// For a task with neither an image nor a Dockerfile.
const DEFAULT_IMAGE: &str = "debian:bookworm-slim";
const IGNORE_FILES: [&str; 2] = [".dockerignore", "Dockerfile.dockerignore"];

impl Containers {
    pub fn image(&self, task: &Task) -> Result<Arc<Image>> {
        let is_built = task.0.has_dockerfile();
        let name = match &task.0.config.image {
            _ if is_built => built_name(task),
            Some(name) => name.clone(),
            None => DEFAULT_IMAGE.into(),
        };
        let slot = self.images.lock().unwrap().entry(name.clone()).or_default().clone();
        let mut slot = slot.lock().unwrap();
        let image = slot.clone().unwrap_or_else(|| {
            if let Some(image) = self.inspect(&name)? {
                return Ok(image);
            }
            let name = if is_built { self.build(&name, task)? } else { self.pull(&name, task)? };
            self.inspect(&name)?.ok_or(TaskError::Engine(format!("the image {name} is gone")))
        });
        *slot = Some(image.clone()).filter(|it| !it.as_ref().is_err_and(TaskError::is_retryable));
        image
    }

    fn inspect(&self, name: &str) -> Result<Option<Arc<Image>>> {
        let found = self.query(self.command(["image", "inspect", name]))?;
        if !found.succeeded() {
            return Ok(None);
        }
        let images: Vec<Image> = serde_json::from_str(&found.text).map_err(|why| {
            TaskError::Engine(format!("cannot read what `{}` says of {name}: {why}", self.engine))
        })?;
        Ok(images.into_iter().next().map(Arc::new))
    }

    /// The engine gets the files that were read through cap-std, and never the task's folder.
    fn build(&self, name: &str, task: &Task) -> Result<String> {
        let mut command = self.command(["build", "--force-rm", "--tag", name]);
        let mut archive = task.0.context.tar();
        // Docker leaves files out of a folder, but takes an archive whole.
        let unpacked = excludes_files(task).then(|| unpack(&take(&mut archive))).transpose()?;
        command.arg(unpacked.as_ref().map_or(Path::new("-"), TempDir::path));
        let built = self.processes.run(command, archive, task.0.config.build_timeout)?;
        if !built.succeeded() {
            // The task is to blame only if the engine still answers.
            self.list()?;
            return Err(TaskError::Broken(format!(
                "its image does not build: {}",
                built.summary()
            )));
        }
        Ok(name.into())
    }

    fn pull(&self, name: &str, task: &Task) -> Result<String> {
        // Tasks are written for Docker, where a name with no registry means Docker Hub.
        let first = name.split_once('/').map(|(first, _)| first);
        let has_registry = first.is_some_and(|it| it.contains(['.', ':']) || it == "localhost");
        let is_short = self.engine == Engine::Podman && !has_registry;
        let name = if is_short { format!("docker.io/{name}") } else { name.into() };
        let command = self.command(["pull", "--quiet", &name]);
        let pulled = self.processes.run(command, Vec::new(), task.0.config.build_timeout)?;
        if !pulled.succeeded() {
            return Err(TaskError::Engine(format!("cannot pull {name}: {}", pulled.summary())));
        }
        Ok(name)
    }
}

fn excludes_files(task: &Task) -> bool {
    IGNORE_FILES.iter().any(|name| task.0.context.0.contains_key(*name))
}

/// An image that was built from an archive may hold excluded files, so it has another name.
fn built_name(task: &Task) -> String {
    let content = &task.0.context_digest;
    let hash = if excludes_files(task) { digest(&("folder", content)) } else { content.clone() };
    format!("localhost/roundpen-task:{}", &hash[..32])
}

fn unpack(archive: &[u8]) -> Result<TempDir> {
    // Only its owner may enter, since the excluded files may be answers.
    let mut builder = tempfile::Builder::new();
    let folder = builder.prefix("roundpen-build-").permissions(Permissions::from_mode(0o700));
    let unpacked = folder.tempdir().and_then(|folder| {
        tar::Archive::new(archive).unpack(folder.path())?;
        Ok(folder)
    });
    unpacked.map_err(|why| TaskError::Setup(format!("cannot write the files of its build: {why}")))
}
