//! Building and pulling images. None is ever removed.

use std::sync::Arc;

use super::Engine;
use super::containers::{Containers, Image};
use crate::error::Result;
use crate::{Task, TaskError};

/// For a task with neither an image nor a Dockerfile.
const DEFAULT_IMAGE: &str = "debian:bookworm-slim";

impl Containers {
    pub fn image(&self, task: &Task) -> Result<Arc<Image>> {
        let is_built = task.0.has_dockerfile();
        let name = match &task.0.config.image {
            _ if is_built => format!("localhost/roundpen-task:{}", &task.0.context_digest[..32]),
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
        let command = self.command(["build", "--force-rm", "--tag", name, "-"]);
        let built =
            self.processes.run(command, task.0.context.tar(), task.0.config.build_timeout)?;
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
