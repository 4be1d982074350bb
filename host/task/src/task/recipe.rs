//! How a task that needs no image is set up: a small part of the Dockerfile language.

use std::path::Path;

use super::config::{Config, is_root};
use super::tree::{Entry, Tree};

/// Where a task with neither an image nor a Dockerfile is worked on, unless it says.
pub const DEFAULT_WORKDIR: &str = "/app";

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

/// Whether the host's programs can stand in for a task's image.
pub enum HostSupport {
    /// The task says so, or asks for no image.
    Declared(Recipe),
    /// It only adds files to a bare system, so they will do where no engine can build it.
    LastResort(Recipe),
    /// Only its author can tell which programs it needs.
    Undeclared,
    /// They cannot, because the task has this.
    Never(String),
}

impl HostSupport {
    /// `scripts` are the task's tests and solution.
    pub fn of(config: &Config, context: &Tree, scripts: &[Option<&[u8]>]) -> Result<Self, String> {
        let hooks = config.hooks.iter().map(|hook| &hook.user);
        let mut users = hooks.chain([&config.agent.user, &config.verifier.user]).flatten();
        let dockerfile = context.file("Dockerfile");
        let text = dockerfile.map(String::from_utf8_lossy);
        let steps = match &text {
            _ if config.image.is_some() => Err("docker_image".into()),
            _ if users.any(|user| !is_root(user)) => Err("a user other than root".into()),
            Some(_) if context.file(".dockerignore").is_some() => Err(".dockerignore".into()),
            Some(text) => steps(text, context),
            None => Ok(Vec::new()),
        };
        let programs = config.programs.clone();
        let recipe = steps.map(|steps| Recipe { programs: programs.unwrap_or_default(), steps });
        let installs = scripts.iter().chain([&dockerfile]).flatten().any(|it| uses_apt(it));
        Ok(match (recipe, config.programs.is_some()) {
            (Err(what), true) => {
                return Err(format!(
                    "[metadata.roundpen] says it needs no image, yet it has {what}"
                ));
            }
            (Err(what), false) => Self::Never(what),
            (Ok(recipe), true) => Self::Declared(recipe),
            (Ok(_), false) if installs => Self::Undeclared,
            (Ok(recipe), false) => match text {
                None => Self::Declared(recipe),
                Some(text) if has_a_bare_base(&text) => Self::LastResort(recipe),
                Some(_) => Self::Undeclared,
            },
        })
    }

    /// The recipe, or else what the user can do.
    pub fn recipe(&self) -> Result<&Recipe, String> {
        let cannot = "it needs an image, which bubblewrap cannot run";
        match self {
            Self::Declared(recipe) | Self::LastResort(recipe) => Ok(recipe),
            Self::Never(what) => Err(format!("{cannot}, so use Docker or Podman. It has {what}")),
            Self::Undeclared => Err(format!(
                "{cannot}. Use Docker or Podman. Or, if it can do with this machine's programs and \
                 no network, end its task.toml with a list of those that it needs, such as:\n\n\
                 [metadata.roundpen]\nprograms = [\"python3\"]\n"
            )),
        }
    }
}

fn uses_apt(script: &[u8]) -> bool {
    String::from_utf8_lossy(script).split(|c: char| !c.is_alphanumeric()).any(|word| word == "apt")
}

fn has_a_bare_base(dockerfile: &str) -> bool {
    let first = dockerfile.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
    let image = first.and_then(|line| line.split_whitespace().nth(1)).unwrap_or_default();
    let name = image.trim_start_matches("docker.io/").trim_start_matches("library/");
    matches!(name.split([':', '@']).next(), Some("debian" | "ubuntu"))
}

fn steps(dockerfile: &str, context: &Tree) -> Result<Vec<Step>, String> {
    let lines = dockerfile.lines().map(str::trim_end);
    let lines = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
    let joined = Vec::from_iter(lines).join("\n").replace("\\\n", "");
    if !joined.trim_start().get(..4).is_some_and(|it| it.eq_ignore_ascii_case("FROM")) {
        return Err("a Dockerfile that does not begin with FROM".into());
    }
    let mut steps = Vec::new();
    for (index, line) in joined.lines().map(str::trim).enumerate() {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let parsed = match (keyword.to_uppercase().as_str(), rest.trim()) {
            ("FROM", _) if index == 0 => Some(Vec::new()),
            // A trial has its own command, and these change nothing else.
            ("CMD" | "EXPOSE" | "LABEL", _) => Some(Vec::new()),
            (_, rest) if rest.starts_with(['[', '<']) || rest.starts_with("--") => None,
            ("RUN", command) => run(command),
            (_, rest) if rest.contains('$') => None,
            ("WORKDIR" | "COPY", paths)
                if paths.is_empty() || paths.contains(['"', '\'', '\\']) =>
            {
                None
            }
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
        // A build follows a link that is named as a source.
        let is_plain = |entry: &Entry| !matches!(entry, Entry::Link(_));
        let exists = source.is_empty() || context.0.get(&source).is_some_and(is_plain);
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
    let near =
        context.0.range(source.to_owned()..).take_while(|(path, _)| path.starts_with(source));
    let inside = near.filter(|(path, _)| Path::new(path).starts_with(source));
    inside
        .filter_map(|(path, entry)| {
            Some((Path::new(path).strip_prefix(root).ok()?.to_str()?, entry))
        })
        .filter(|(path, _)| !path.is_empty())
        .collect()
}
