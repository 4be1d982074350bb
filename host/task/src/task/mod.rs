//! A task's folder, read once and checked.

mod compose;
pub(crate) mod config;
mod files;
#[cfg(test)]
mod fuzz;
mod ignored;
mod numbers;
pub(crate) mod recipe;
pub(crate) mod tree;
pub(crate) mod variables;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use config::Config;
use files::Folder;
use recipe::HostSupport;
use tree::{Tree, digest};

use crate::TaskError;
use crate::error::Result;

/// A task in Harbor's format. It holds its files as they were when loaded, and is cheap to clone.
#[derive(Clone)]
pub struct Task(pub(crate) Arc<Content>);

pub(crate) struct Content {
    name: String,
    instruction: String,
    digest: String,
    pub config: Config,
    /// `environment/`, unless a ready image makes it needless.
    pub context: Tree,
    pub context_digest: String,
    pub tests: Tree,
    pub solution: Tree,
    pub host_support: HostSupport,
}

impl Task {
    /// Reads the task in a folder. A link that leads out of the folder is an error.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let path = folder.as_ref();
        let folder = Folder::open(path).map_err(|error| unreadable(path, error))?;
        let real = path.canonicalize().map_err(|error| unreadable(path, error))?;
        let name = path.file_name().or(real.file_name()).unwrap_or_default().display().to_string();
        match Content::read(name, folder) {
            Ok(content) => Ok(Self(Arc::new(content))),
            Err(why) => Err(TaskError::Broken(format!("task {}: {why}", path.display()))),
        }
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
}

impl fmt::Debug for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Task").field(&self.0.name).finish()
    }
}

impl Content {
    fn read(name: String, mut folder: Folder) -> std::result::Result<Self, String> {
        let settings = folder.text("task.toml")?;
        let mut config = Config::parse(&settings).map_err(|why| format!("task.toml: {why}"))?;
        let instruction = without_canary(&folder.text("instruction.md")?);
        if instruction.is_empty() {
            return Err("instruction.md is empty".into());
        }
        let compose = folder.has(compose::PATH).then(|| folder.text(compose::PATH)).transpose()?;
        if let Some(compose) = &compose {
            config.network &= compose::allows_network(compose)?;
        }

        let (mut tests, mut solution) = (folder.tree("tests")?, folder.tree("solution")?);
        let has_build = compose.is_some() || folder.has("environment/Dockerfile");
        let needless = config.image.is_some() && has_build;
        let mut context = if needless { Tree::default() } else { folder.tree("environment")? };
        // A script in environment/ may have CRLF on purpose. It is cleaned only if test.sh or the
        // Dockerfile shows that the whole task was saved that way.
        let script = tests.file("test.sh").ok_or("tests/test.sh is missing or ignored")?;
        if [Some(script), context.file("Dockerfile")].into_iter().flatten().any(tree::is_unclean) {
            context.clean_scripts();
        }
        tests.clean_scripts();
        solution.clean_scripts();
        let host_support = HostSupport::of(
            &config,
            &context,
            &[tests.file("test.sh"), solution.file("solve.sh")],
        )?;

        let trees = [&context, &tests, &solution].map(Tree::digest);
        let digest = digest(&(settings, &instruction, compose, &trees));
        let [context_digest, ..] = trees;
        Ok(Self {
            name,
            instruction,
            digest,
            config,
            context,
            context_digest,
            tests,
            solution,
            host_support,
        })
    }

    pub fn has_dockerfile(&self) -> bool {
        self.context.file("Dockerfile").is_some()
    }
}

fn unreadable(path: &Path, error: std::io::Error) -> TaskError {
    TaskError::Setup(format!("cannot read {}: {error}", path.display()))
}

/// Benchmarks mark their files to keep them out of training data. Agents are not shown the mark.
fn without_canary(text: &str) -> String {
    let is_canary = |line: &&str| {
        let line = line.trim().to_lowercase();
        let is_comment = line.starts_with('#') || line.starts_with("<!--") && line.ends_with("-->");
        is_comment && line.contains("canary")
    };
    let lines = text.split_inclusive('\n').skip_while(is_canary);
    lines.skip_while(|line| line.trim().is_empty()).collect()
}
