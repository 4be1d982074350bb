//! Reads a task's folder into the environment of its agent, and that of a separate verifier.

use std::sync::Arc;

use super::compose::{self, Compose};
use super::config::Config;
use super::files::Folder;
use super::recipe::HostSupport;
use super::tree::{self, Tree, digest};
use super::{LoadOptions, Refusal, Scoring, Task};

type Result<T> = std::result::Result<T, Refusal>;

/// All that one environment is made from.
pub struct Content {
    pub(super) name: String,
    pub(super) instruction: String,
    pub(super) digest: String,
    pub config: Config,
    /// The folder that the image is built in, unless a ready image makes it needless.
    pub context: Arc<Tree>,
    pub context_digest: String,
    /// Empty if they run elsewhere, or are in the image.
    pub tests: Tree,
    pub solution: Tree,
    pub host_support: HostSupport,
    pub scoring: Scoring,
    /// Where the tests run, if not here.
    pub verifier: Option<Task>,
    pub is_verifier: bool,
}

/// `environment/` or `tests/`, as the definition of an image.
struct Definition {
    compose: Option<Compose>,
    has_dockerfile: bool,
}

impl Content {
    pub(super) fn read(name: String, mut folder: Folder, options: &LoadOptions) -> Result<Self> {
        let settings = folder.text("task.toml")?;
        let (mut config, definition) =
            Refusal::both(Config::parse(&settings), Definition::read(&mut folder, "environment"))?;
        let instruction = without_canary(&folder.text("instruction.md")?);
        if instruction.is_empty() {
            return Err("instruction.md is empty".into());
        }
        let mut separate = config.separate.take();
        let mut own_image = None;
        if let Some(separate) = &mut separate {
            own_image = read_verifiers_image(&mut folder, separate, options)?;
            if own_image.is_none() {
                separate.image = config.image.clone();
                definition.apply(separate, options)?;
            }
        }
        definition.apply(&mut config, options)?;

        let needless = config.image.is_some() && definition.exists();
        let mut context = if needless { Tree::default() } else { folder.context("environment")? };
        let mut tests = if own_image.is_some() { Tree::default() } else { folder.tree("tests")? };
        let mut solution = folder.tree("solution")?;
        if own_image.is_none() && tests.file("test.sh").is_none() {
            return Err("tests/test.sh is missing or ignored".into());
        }
        // A script in environment/ may have CRLF on purpose. It is cleaned only if test.sh or the
        // Dockerfile shows that the whole task was saved that way.
        let signs = [tests.file("test.sh"), context.file("Dockerfile")];
        if signs.into_iter().flatten().any(tree::is_unclean) {
            context.clean_scripts();
        }
        tests.clean_scripts();
        solution.clean_scripts();
        let scripts = [tests.file("test.sh"), solution.file("solve.sh")];
        let host_support = HostSupport::of(&config, &context, &scripts)?;

        let trees = [&context, &tests, &solution].map(Tree::digest);
        let digest = digest(&(settings, &instruction, definition.compose_text(), &trees));
        let [context_digest, ..] = trees;
        let mut content = Self {
            name,
            instruction,
            digest,
            config,
            context: context.into(),
            context_digest,
            tests,
            solution,
            host_support,
            scoring: options.scoring.clone(),
            verifier: None,
            is_verifier: false,
        };
        if let Some(config) = separate {
            content.move_tests_to_verifier(*config, own_image)?;
        }
        Ok(content)
    }

    fn move_tests_to_verifier(
        &mut self,
        config: Config,
        own_image: Option<(Definition, Tree)>,
    ) -> Result<()> {
        let tests = std::mem::take(&mut self.tests);
        let (context, context_digest) = match own_image {
            Some((definition, context)) => {
                let context_digest = context.digest();
                self.digest = digest(&(&self.digest, definition.compose_text(), &context_digest));
                (context.into(), context_digest)
            }
            None => (self.context.clone(), self.context_digest.clone()),
        };
        let script = tests.file("test.sh").or(context.file("test.sh"));
        let host_support =
            HostSupport::of(&config, &context, &[script, self.solution.file("solve.sh")])
                .map_err(|why| format!("its verifier: {why}"))?;
        self.verifier = Some(Task(Arc::new(Self {
            // Errors begin with this name.
            name: format!("{}: its verifier", self.name),
            instruction: String::new(),
            digest: digest(&(&self.digest, "verifier")),
            config,
            context,
            context_digest,
            tests,
            solution: Tree::default(),
            host_support,
            scoring: self.scoring.clone(),
            verifier: None,
            is_verifier: true,
        })));
        Ok(())
    }

    pub fn has_dockerfile(&self) -> bool {
        self.context.file("Dockerfile").is_some()
    }
}

/// What a separate verifier's image is made from, unless it is the agent's.
fn read_verifiers_image(
    folder: &mut Folder,
    config: &mut Config,
    options: &LoadOptions,
) -> Result<Option<(Definition, Tree)>> {
    let definition = Definition::read(folder, "tests")?;
    if config.image.is_none() && !definition.exists() {
        return Ok(None);
    }
    definition.apply(config, options)?;
    if config.image.is_some() {
        // The host's programs may stand in for the agent's image, but not for one with the tests.
        config.programs = None;
        return Ok(Some((definition, Tree::default())));
    }
    if !definition.has_dockerfile {
        return Err("tests/Dockerfile is missing, and nothing names the verifier's image".into());
    }
    let mut context = folder.context("tests")?;
    context.clean_scripts();
    Ok(Some((definition, context)))
}

impl Definition {
    fn read(folder: &mut Folder, root: &str) -> Result<Self> {
        let path = format!("{root}/{}", compose::FILE_NAME);
        let text = folder.has(&path).then(|| folder.text(&path)).transpose()?;
        let compose = text.map(|text| Compose::parse(path, text)).transpose()?;
        Ok(Self { compose, has_dockerfile: folder.has(&format!("{root}/Dockerfile")) })
    }

    fn exists(&self) -> bool {
        self.has_dockerfile || self.compose.is_some()
    }

    fn compose_text(&self) -> Option<&str> {
        self.compose.as_ref().map(|it| &*it.text)
    }

    /// Afterwards `config.image` is set only if a ready image is to be used.
    fn apply(&self, config: &mut Config, options: &LoadOptions) -> Result<()> {
        if let Some(compose) = &self.compose {
            compose.apply(config, self.has_dockerfile)?;
        }
        config.image.take_if(|_| options.force_build && self.has_dockerfile);
        Ok(())
    }
}

/// Benchmarks mark their files to keep them out of training data. Agents are not shown the mark.
pub(super) fn without_canary(text: &str) -> String {
    let is_canary = |line: &&str| {
        let line = line.trim().to_lowercase();
        let is_comment = line.starts_with('#') || line.starts_with("<!--") && line.ends_with("-->");
        is_comment && line.contains("canary")
    };
    let lines = text.split_inclusive('\n').skip_while(is_canary);
    lines.skip_while(|line| line.trim().is_empty()).collect()
}
