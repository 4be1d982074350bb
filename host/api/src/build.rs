//! Builds components, and inspects them and their sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use roundpen_arena::{Fault, Language, Mode, Plan, Report, Source, catch_fault};
use roundpen_build::{Built, Inspection, Opponent, Subject, World, build, inspect, wit_of};
use roundpen_model::ModelSpec;
use roundpen_play::{HarnessSpec, PlayerSpec};

use crate::models::ModelOptions;
use crate::{Frontend, GameOptions, LimitOptions};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen build policy.py -o policy.wasm\n  \
    roundpen build runs/othello --game textarena:Othello-v0 -o othello.wasm")]
pub struct BuildOptions {
    /// A .py or .rs file, or a run's folder
    pub source: PathBuf,
    /// The component to write
    #[arg(short, long, value_name = "FILE.wasm")]
    pub out: PathBuf,
    /// Play the built component on this game, and record its score in it
    #[arg(long)]
    game: Option<String>,
    /// verifier, filter or policy [default: verifier, if it has a checker and no policy]
    #[arg(long, requires = "game")]
    mode: Option<Mode>,
    /// Who takes the other seats, as in eval [default: the component itself]
    #[arg(long, value_name = "PLAYER", requires = "game")]
    opponent: Option<PlayerSpec>,
    /// Episodes to play
    #[arg(long, value_name = "N", default_value_t = 100, requires = "game")]
    episodes: u64,
    /// Steps in each episode, at most
    #[arg(long, value_name = "N", default_value_t = Plan::default().steps, requires = "game")]
    steps: u64,
    /// The first episode's seed
    #[arg(long, value_name = "S", default_value_t = Plan::default().seed, requires = "game")]
    seed: u64,
    /// Build an agent harness that has start-up commands or tools of its own
    #[arg(long)]
    allow_harness_commands: bool,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if the file does not load.\n\n\
    Examples:\n  roundpen inspect policy.wasm\n  roundpen inspect agent.py --json")]
pub struct InspectOptions {
    /// A .wasm, .py or .rs file, or a run's folder
    pub file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Print the WIT that a built component carries, and nothing else
    #[arg(long, conflicts_with = "json")]
    pub wit: bool,
    #[command(flatten)]
    subject: SubjectOptions,
}

#[derive(clap::Args)]
struct SubjectOptions {
    /// harness, policy, agent or game [default: told from the file]
    #[arg(long, value_parser = world)]
    role: Option<World>,
    #[command(flatten)]
    settings: GameOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

fn world(name: &str) -> Result<World, &'static str> {
    let mut worlds = World::ALL.into_iter();
    worlds.find(|world| world.to_string() == name).ok_or("use harness, policy, agent or game")
}

impl SubjectOptions {
    fn read(&self, path: &Path, game: Option<&str>) -> anyhow::Result<Subject> {
        let file = HarnessSpec::from(path).file(game)?;
        let (source, as_game) = (Source::read(&file)?, self.settings.spec(&file.to_string_lossy()));
        Ok(Subject { source, world: self.role, limits: self.limits.limits(), as_game })
    }
}

impl InspectOptions {
    pub fn run(&self, frontend: &dyn Frontend) -> anyhow::Result<Inspection> {
        let subject = self.subject.read(&self.file, None)?;
        Ok(inspect(&frontend.executor(self.subject.limits.stack())?, &subject)?)
    }

    pub fn read_wit(&self) -> anyhow::Result<String> {
        Ok(wit_of(&self.subject.read(&self.file, None)?)?)
    }
}

/// A component in its file.
pub struct Written {
    pub built: Built,
    pub bytes: usize,
    /// How it played, with `--game`.
    pub report: Option<Report>,
}

impl BuildOptions {
    /// A source that does not load gives its fault, and no file.
    pub fn run(&self, frontend: &dyn Frontend) -> anyhow::Result<Result<Written, Fault>> {
        // Commands know a component by this ending. Requiring it also protects the source.
        let is_wasm = Language::of(&self.out) == Some(Language::Component);
        ensure!(is_wasm, "{} must end in .wasm", self.out.display());
        let models =
            self.models.check(frontend, self.opponent.iter().filter_map(PlayerSpec::model))?;
        let subject = self.subject.read(&self.source, self.game.as_deref())?;
        let executor = frontend.executor(self.subject.limits.stack())?;
        let mut built = match catch_fault(build(&executor, &subject, self.allow_harness_commands))?
        {
            Ok(built) => built,
            Err(fault) => return Ok(Err(fault)),
        };
        let mut report = None;
        if let Some(name) = &self.game {
            let &Self { steps, seed, .. } = self;
            let (mode, episodes) = (self.mode.unwrap_or(built.mode()), Some(self.episodes));
            let mut plan =
                Plan { mode, episodes, steps, seed, limits: subject.limits, ..Plan::default() };
            let spec = self.subject.settings.spec(name);
            let game = executor.playable_game(&spec)?;
            let mut opponent = None;
            if let Some(player) = &self.opponent {
                models.seat(frontend, &executor, player, &game, &mut plan)?;
                opponent = Some(for_provenance(player.clone(), name)?);
            }
            report = Some(built.measure(&executor, &spec, &game, &plan, opponent)?);
        }
        let bytes = built.component.bytes();
        roundpen_store::replace_file(&self.out, &bytes)
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        Ok(Ok(Written { built, bytes: bytes.len(), report }))
    }
}

/// Names a player without its folders and its program's arguments, since components are handed on.
fn for_provenance(mut player: PlayerSpec, game: &str) -> anyhow::Result<Opponent> {
    use PlayerSpec::{Filter, Harness, Model, Verifier};
    let sha256 = player.harness_digest(game)?;
    let last = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if let Harness(harness) | Verifier(_, harness) | Filter(_, harness) = &mut player {
        *harness = last(&harness.file(Some(game))?).into();
    }
    if let Model(model) | Verifier(model, _) | Filter(model, _) = &mut player {
        match model {
            ModelSpec::Command(line) => {
                *line = last(shlex::Shlex::new(line).next().unwrap_or_default().as_ref());
            }
            // A local server may name a model by the path of its weights.
            ModelSpec::Hosted(_, name) if name.starts_with(['/', '.', '~']) => {
                *name = last(name.as_ref())
            }
            ModelSpec::Replay(_) => *model = ModelSpec::Given("replay".into()),
            _ => {}
        }
    }
    Ok(Opponent { name: player.to_string(), sha256 })
}
