//! How a task that needs no image is set up: a small part of the Dockerfile language.

use std::path::Path;

use super::config::{Config, is_root};
use super::files::{Entry, Tree};

/// Where a task with neither an image nor a Dockerfile is worked on, unless it says.
pub const DEFAULT_WORKDIR: &str = "/app";

#[derive(Default)]
pub struct Recipe {
    pub programs: Vec<String>,
    pub steps: Vec<Step>,
}

pub enum Step {
    Workdir(String),
    /// `NAME=value`
    Env(Vec<String>),
    Copy {
        source: String,
        target: String,
    },
    Run(String),
}

impl Recipe {
    pub fn of(config: &Config, context: &Tree) -> Result<Option<Self>, String> {
        let mut users = [&config.agent.user, &config.verifier.user].into_iter().flatten();
        let has_users = users.any(|user| !is_root(user));
        let Some(programs) = config.programs.clone() else {
            let names_image = config.image.is_some() || context.file("Dockerfile").is_some();
            return Ok((!names_image && !has_users).then(Self::default));
        };
        let steps = match context.file("Dockerfile") {
            _ if config.image.is_some() => Err("docker_image".into()),
            _ if has_users => Err("a user other than root".into()),
            _ if context.file(".dockerignore").is_some() => Err(".dockerignore".into()),
            Some(dockerfile) => steps(&String::from_utf8_lossy(dockerfile), context),
            None => Ok(Vec::new()),
        };
        let unfit = |what| format!("[metadata.roundpen] says it needs no image, yet it has {what}");
        Ok(Some(Self { programs, steps: steps.map_err(unfit)? }))
    }
}

fn steps(dockerfile: &str, context: &Tree) -> Result<Vec<Step>, String> {
    let lines = dockerfile.lines().map(str::trim_end);
    let lines = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
    let joined = Vec::from_iter(lines).join("\n").replace("\\\n", "");
    let mut steps = Vec::new();
    for (index, line) in joined.lines().map(str::trim).enumerate() {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let parsed = match (keyword.to_uppercase().as_str(), rest.trim()) {
            ("FROM", _) if index == 0 => Some(Vec::new()),
            (_, rest) if rest.starts_with(['[', '<']) || rest.starts_with("--") => None,
            ("RUN", command) => run(command),
            (_, rest) if rest.contains('$') => None,
            ("WORKDIR", path) => Some(vec![Step::Workdir(path.into())]),
            ("ENV", pairs) => shlex::split(pairs)
                .filter(|pairs| pairs.iter().all(|pair| pair.contains('=')))
                .map(|pairs| vec![Step::Env(pairs)]),
            ("COPY", paths) => copy(paths, context),
            _ => None,
        };
        steps.extend(parsed.ok_or(format!("a Dockerfile line that only a build can run: {line}"))?);
    }
    Ok(steps)
}

/// The host's programs stand in for packages, so a line that only installs them is left out.
fn run(command: &str) -> Option<Vec<Step>> {
    let installs = |part: &str| part.trim().starts_with("apt-get ") && !part.contains([';', '|']);
    let tidies = |part: &str| part.trim() == "rm -rf /var/lib/apt/lists/*";
    if command.split("&&").all(|part| installs(part) || tidies(part)) {
        return Some(Vec::new());
    }
    (!command.contains("apt-get ")).then(|| vec![Step::Run(command.into())])
}

fn copy(paths: &str, context: &Tree) -> Option<Vec<Step>> {
    let paths = Vec::from_iter(paths.split_whitespace());
    let (target, sources) = paths.split_last().filter(|(_, sources)| !sources.is_empty())?;
    let step = |source: &&str| {
        let parts = source.split('/').filter(|part| !["", "."].contains(part));
        let source = Vec::from_iter(parts).join("/");
        let exists = source.is_empty() || context.0.contains_key(&source);
        exists.then(|| Step::Copy { source, target: (*target).into() })
    };
    sources.iter().map(step).collect()
}

/// What `COPY source` puts into a folder: a file under its own name, or a folder's content.
pub fn copied<'a>(context: &'a Tree, source: &'a str) -> Vec<(&'a str, &'a Entry)> {
    let root = match context.file(source) {
        Some(_) => Path::new(source).parent().unwrap_or(Path::new("")),
        None => Path::new(source),
    };
    let inside = context.0.iter().filter(|(path, _)| Path::new(path).starts_with(source));
    inside
        .filter_map(|(path, entry)| {
            Some((Path::new(path).strip_prefix(root).ok()?.to_str()?, entry))
        })
        .filter(|(path, _)| !path.is_empty())
        .collect()
}
