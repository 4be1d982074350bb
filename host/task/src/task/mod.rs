//! A task's folder, read once and checked.

pub(crate) mod artifact;
mod compose;
pub(crate) mod config;
mod content;
mod files;
#[cfg(test)]
mod fuzz;
mod ignored;
mod interpolation;
mod numbers;
pub(crate) mod recipe;
mod refusal;
mod scoring;
pub(crate) mod tree;
pub(crate) mod variables;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use content::Content;
use files::Folder;
pub use refusal::Refusal;
pub use scoring::Scoring;

use crate::TaskError;
use crate::error::Result;

/// A task in Harbor's format. It holds its files as they were when loaded, and is cheap to clone.
#[derive(Clone)]
pub struct Task(pub(crate) Arc<Content>);

/// What the user decides about a task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    /// A Dockerfile wins over a `docker_image`.
    pub force_build: bool,
    /// Which reward counts, and what passes.
    pub scoring: Scoring,
}

impl Task {
    /// Reads the task in a folder. A link that leads out of the folder is an error.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let path = folder.as_ref();
        Self::load_with(path, &LoadOptions::default())
            .map_err(|why| TaskError::Broken(format!("task {}: {why}", path.display())))
    }

    /// As [`Self::load`], with options.
    pub fn load_with(folder: &Path, options: &LoadOptions) -> std::result::Result<Self, Refusal> {
        let files = Folder::open(folder).map_err(|error| unreadable(folder, error).to_string())?;
        Ok(Self(Content::read(Self::name_in(folder), files, options)?.into()))
    }

    /// The name of the task in a folder, unread.
    pub fn name_in(folder: &Path) -> String {
        let real = folder.canonicalize().unwrap_or_default();
        folder.file_name().or(real.file_name()).unwrap_or_default().display().to_string()
    }

    /// The tasks directly inside a folder, sorted by name, or the one task that the folder is.
    pub fn all_in(folder: impl AsRef<Path>) -> Result<Vec<Self>> {
        Self::folders_in(folder)?.iter().map(Self::load).collect()
    }

    /// The folders of [`Self::all_in`], unread.
    pub fn folders_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = folder.as_ref();
        // Either file marks a task, so that one which lacks the other is not passed over.
        let is_task = |path: &Path| {
            ["task.toml", "instruction.md"]
                .iter()
                .any(|it| path.join(it).symlink_metadata().is_ok())
        };
        if is_task(folder) {
            return Ok(vec![folder.into()]);
        }
        let paths =
            std::fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(|error| unreadable(folder, error))?;
        paths.retain(|path| is_task(path));
        paths.sort();
        if paths.is_empty() {
            let folder = folder.display();
            return Err(TaskError::Setup(format!(
                "{folder} holds no tasks: a task is a folder with task.toml and instruction.md"
            )));
        }
        Ok(paths)
    }

    /// The name of its folder.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What the agent is told: instruction.md, without leading canary comments.
    pub fn instruction(&self) -> &str {
        &self.0.instruction
    }

    /// How long the agent may take; an hour if task.toml does not say.
    pub fn agent_timeout(&self) -> Duration {
        self.0.config.agent.timeout
    }

    /// A SHA-256, in hex, of all that a trial depends on. The task's name and place do not count.
    pub fn digest(&self) -> &str {
        &self.0.digest
    }

    /// The folder of skills inside its environment, if it has one.
    pub fn skills_dir(&self) -> Option<&str> {
        self.0.config.skills_dir.as_deref()
    }

    /// Whether it has `solution/solve.sh`.
    pub fn has_solution(&self) -> bool {
        self.0.solution.file("solve.sh").is_some()
    }

    /// The least reward that passes.
    pub fn pass_at(&self) -> f64 {
        self.0.scoring.pass_at
    }

    /// The environment that its tests run in, if that is not the agent's. It starts as any task does.
    pub fn separate_verifier(&self) -> Option<&Self> {
        self.0.verifier.as_ref()
    }

    /// The task itself, and then its separate verifier.
    pub fn and_verifier(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.separate_verifier())
    }

    /// Checks that it gets each variable of the host's that it asks for. It needs no engine.
    pub fn check_variables(&self, with_solution: bool) -> Result<()> {
        let configs = self.and_verifier().map(|task| &task.0.config);
        let all = configs.flat_map(|config| [&config.variables, &config.verifier.variables]);
        let solution = with_solution.then_some(&self.0.config.solution_variables);
        variables::check(all.chain(solution)).map_err(|error| error.in_task(self.name()))
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Task").field(&self.0.name).finish()
    }
}

fn unreadable(path: &Path, error: std::io::Error) -> TaskError {
    TaskError::Setup(format!("cannot read {}: {error}", path.display()))
}
