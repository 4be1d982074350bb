//! Has a model write a harness for each of some games.

use std::path::Path;

use clap::builder::{PathBufValueParser, TypedValueParser};
use roundpen_arena::{Executor, Language, Mode, Openings, Plan, Source};
use roundpen_model::{Ledger, ModelSpec};
use roundpen_play::{HarnessSpec, PlayContext, PlayerSpec};
use roundpen_synth::{SearchConfig, SearchLimits, SearchProgress, Synthesis, synthesize};
use serde::Deserialize;

use crate::models::{ModelOptions, Models};
use crate::values::Fuel;
use crate::{Frontend, GameOptions, Invalid, LimitOptions};

#[derive(clap::Args, Deserialize)]
pub struct SynthOptions {
    /// verifier, filter or policy
    #[arg(long, default_value_t = Mode::default())]
    mode: Mode,
    /// python or rust [default: that of --from, else python]
    #[arg(long)]
    language: Option<Language>,
    /// The most refinements for each game
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().iterations)]
    iterations: u32,
    /// Give up after this many without a new best; 0 for never
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().patience, conflicts_with = "paper")]
    patience: u32,
    /// Refinements in flight
    #[arg(long, value_name = "K", default_value_t = SearchLimits::default().parallel)]
    parallel: u32,
    /// The most model calls in one refinement; with 1 the model gets no tools
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().turns, conflicts_with = "paper")]
    turns: u32,
    /// Start from this harness or run, or port it from the other language
    #[arg(long, value_name = "HARNESS", value_parser = PathBufValueParser::new().map(HarnessSpec::from))]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    #[serde(skip)]
    pub from: Option<HarnessSpec>,
    /// Who a policy plays against. With none or several, it plays a league
    #[arg(long = "opponent", value_name = "PLAYER")]
    #[serde(skip)]
    pub opponents: Vec<PlayerSpec>,
    /// Search by the published method alone
    #[arg(long)]
    paper: bool,
    /// Estimate the model calls, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Print one line of JSON for each game
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    #[serde(flatten)]
    evaluation: CandidateOptions,
    #[command(flatten)]
    #[serde(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    #[serde(flatten)]
    settings: GameOptions,
    #[command(flatten)]
    #[serde(flatten)]
    limits: LimitOptions,
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "How each candidate is evaluated, as in `roundpen eval`")]
struct CandidateOptions {
    /// Rollouts
    #[arg(long, value_name = "N", default_value_t = Plan::default().envs)]
    envs: u32,
    /// Steps in each rollout, or in each episode [default: 1000, and 5000 for a policy]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Play exactly this many episodes [default for a policy: as many as --race pays for]
    #[arg(long, value_name = "N")]
    episodes: Option<u64>,
    /// Fuel for a policy's episodes, of all players and the game [default: 10s, and 60s in a league]
    #[arg(long, value_name = "F")]
    race: Option<Fuel>,
    /// Of the episodes and of the sampler
    #[arg(long, value_name = "S", default_value_t = Plan::default().seed)]
    seed: u64,
    /// Further checks of the checker [default: as in eval]
    #[arg(long, value_name = "N")]
    probes: Option<u64>,
    /// Fuel for the probes that confirm a checker before it counts as solved [default: 30s]
    #[arg(long, value_name = "F")]
    confirm: Option<Fuel>,
    /// A candidate's fuel for one evaluation [default: 6ms a step or 30s an episode, at least 60s]
    #[arg(long, value_name = "F")]
    budget: Option<Fuel>,
    /// Whether episodes against an opponent begin with random moves: always, never, or auto once they repeat
    #[arg(long, value_name = "WHEN", default_value_t)]
    openings: Openings,
    /// Changes no result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl SynthOptions {
    pub fn config(&self, games: &[String], out: &Path) -> anyhow::Result<SearchConfig> {
        let games = self.settings.specs(games);
        let from = match (&self.from, &games[..]) {
            (None, _) => None,
            (Some(from), [game]) => Some(from.read(Some(&game.name))?),
            (Some(HarnessSpec { path, source: None }), _) if path.is_dir() => anyhow::bail!(
                "--from takes a run's folder for one game only; for several, name a file"
            ),
            (Some(from), _) => Some(from.read(None)?),
        };
        let &Self { iterations, patience, parallel, turns, paper, .. } = self;
        let (given, default) = (&self.evaluation, SearchConfig::plan_for(self.mode));
        let config = SearchConfig {
            games,
            out: out.into(),
            language: self.language.or(from.as_ref().map(Source::language)).unwrap_or_default(),
            plan: Plan {
                envs: given.envs,
                steps: given.steps.unwrap_or(default.steps),
                episodes: given.episodes.or(default.episodes),
                seed: given.seed,
                probes: given.probes,
                confirm: given.confirm.map(|it| it.0),
                budget: given.budget.map(|it| it.0),
                openings: given.openings,
                threads: given.threads,
                limits: self.limits.limits(),
                ..default
            },
            fixes_episodes: given.episodes.is_some(),
            race: given.race.map(|it| it.0),
            opponents: self.opponents.clone(),
            from,
            paper,
            limits: SearchLimits { iterations, patience, parallel, turns },
        };
        config.validate().map_err(Invalid::new)?;
        Ok(config)
    }

    pub fn open(
        &self,
        frontend: &dyn Frontend,
        games: &[String],
        model: &ModelSpec,
        out: &Path,
    ) -> anyhow::Result<Search> {
        let opponent = self.opponents.iter().filter_map(PlayerSpec::model);
        let models = self.models.check(frontend, opponent.chain([model]))?;
        let (config, executor) =
            (self.config(games, out)?, frontend.executor(self.limits.stack())?);
        Ok(Search { config, executor, model: model.clone(), models })
    }
}

/// A search whose options have been checked. Its model is not opened yet, so it needs no key.
pub struct Search {
    pub config: SearchConfig,
    pub executor: Executor,
    model: ModelSpec,
    models: Models,
}

impl Search {
    pub fn ledger(&self) -> &Ledger {
        &self.models.ledger
    }

    pub fn run(
        &self,
        frontend: &dyn Frontend,
        progress: &dyn Fn(SearchProgress<'_>),
    ) -> anyhow::Result<Vec<Synthesis>> {
        let model = self.models.open(frontend, &self.model)?;
        let context = self.models.context(frontend, &self.executor, self.config.plan.limits);
        // A search plays too many episodes for a person to be the opponent.
        let context = PlayContext { console: None, ..context };
        Ok(synthesize(&context, &model, &self.config, progress)?)
    }
}
