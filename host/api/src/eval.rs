//! Plays harnesses on a game.

use std::ops::Range;
use std::path::Path;

use roundpen_arena::{
    Blame, CONFIRM_FUEL, Executor, Failure, Fault, Game, HostError, Mode, Openings, Plan, Report,
    Shard, Source, catch_fault, evaluate_shard,
};
use roundpen_play::PlayerSpec;
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use serde_json::Value;

use crate::models::{ModelOptions, Models};
use crate::values::Fuel;
use crate::{Frontend, GameOptions, Invalid, LimitOptions};

#[derive(clap::Args, Deserialize)]
pub struct EvalOptions {
    /// verifier, filter or policy
    #[arg(long, default_value_t = Plan::default().mode)]
    mode: Mode,
    /// Who takes the other seats: HARNESS, MODEL, MODEL+verifier=HARNESS, MODEL+filter=HARNESS,
    /// random, mcts:N or human [default: the harness itself]
    #[arg(long, value_name = "PLAYER")]
    #[serde(skip)]
    pub opponent: Option<PlayerSpec>,
    /// Whether episodes against an opponent begin with random moves: always, never, or auto once they repeat
    #[arg(long, value_name = "WHEN", default_value_t)]
    openings: Openings,
    /// Rollouts, each of which ends at its first failure
    #[arg(long, value_name = "N", default_value_t = Plan::default().envs)]
    envs: u32,
    /// Steps in each rollout, or with --episodes in each episode
    #[arg(long, value_name = "N", default_value_t = Plan::default().steps)]
    steps: u64,
    /// Play exactly this many episodes, whatever fails
    #[arg(long, value_name = "N")]
    episodes: Option<u64>,
    /// The first episode's seed
    #[arg(long, value_name = "S", default_value_t = Plan::default().seed)]
    seed: u64,
    /// Changes no result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Further checks of the checker against the game, in all; 0 for none
    /// [default: as many as 1.5 times the fuel of the episodes pays for]
    #[arg(long, value_name = "N")]
    probes: Option<u64>,
    /// Probe as hard as a search does before it says solved, or for this much fuel
    #[arg(long, value_name = "F", require_equals = true)]
    #[serde(default, deserialize_with = "true_or_fuel")]
    confirm: Option<Option<Fuel>>,
    /// Fuel for the whole evaluation, shared equally by the rollouts; spelled as --fuel
    #[arg(long, value_name = "F")]
    budget: Option<Fuel>,
    /// Show only this run's episode with that seed, move by move
    #[arg(long, value_name = "SEED")]
    pub replay: Option<u64>,
    /// Say which of the harness's functions its fuel went to
    #[arg(long)]
    profile: bool,
    /// List each episode's seed, rewards and ending
    #[arg(long)]
    details: bool,
    /// Print one line of JSON for each harness
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    #[serde(flatten)]
    settings: GameOptions,
    #[command(flatten)]
    #[serde(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    #[serde(flatten)]
    models: ModelOptions,
}

fn true_or_fuel<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<Fuel>>, D::Error> {
    match Value::deserialize(value)? {
        Value::Bool(wanted) => Ok(wanted.then_some(None)),
        fuel => Option::deserialize(fuel).map(Some).map_err(D::Error::custom),
    }
}

impl EvalOptions {
    pub fn plan(&self) -> Result<Plan, Invalid> {
        let plan = Plan {
            mode: self.mode,
            openings: self.openings,
            envs: self.envs,
            steps: self.steps,
            episodes: self.episodes,
            seed: self.seed,
            threads: self.threads,
            probes: self.probes,
            confirm: self.confirm.map(|fuel| fuel.map_or(CONFIRM_FUEL, |it| it.0)),
            limits: self.limits.limits(),
            budget: self.budget.map(|it| it.0),
            details: self.details,
            replay: self.replay,
            profile: self.profile,
            ..Plan::default()
        };
        plan.validate().map_err(Invalid::new)?;
        Ok(plan)
    }

    /// Opens the game and the opponent, for any number of harnesses.
    pub fn open(&self, frontend: &dyn Frontend, game: &str) -> anyhow::Result<Evaluation> {
        let (plan, opponent) = (self.plan()?, self.opponent.clone());
        let models = self.models.check(frontend, opponent.iter().filter_map(PlayerSpec::model))?;
        let executor = frontend.executor(self.limits.stack())?;
        let game = catch_fault(executor.game(&self.settings.spec(game)))?;
        let mut evaluation = Evaluation { plan, executor, game, opponent, models };
        evaluation.seat_opponent(frontend)?;
        Ok(evaluation)
    }

    /// A shell command that meets the failure again.
    pub fn replay_command(
        &self,
        harness: &Path,
        game: &str,
        report: &Report,
        failure: &Failure,
    ) -> String {
        let (plan, default) = (self.plan().expect("it gave the report"), Plan::default());
        let harness = match harness.to_string_lossy() {
            name if name.starts_with('-') => format!("./{name}"),
            name => name.into_owned(),
        };
        let mut words = vec![harness, format!("--game={game}")];
        words.extend(self.settings.words());
        words.extend((plan.mode != default.mode).then(|| format!("--mode={}", plan.mode)));
        words.extend(self.opponent.as_ref().map(|player| format!("--opponent={player}")));
        let openings = if report.varied_openings { Openings::Always } else { plan.openings };
        words.extend((openings != default.openings).then(|| format!("--openings={openings}")));
        words.extend((plan.envs != default.envs).then(|| format!("--envs={}", plan.envs)));
        words.extend((plan.steps != default.steps).then(|| format!("--steps={}", plan.steps)));
        words.extend(plan.episodes.map(|episodes| format!("--episodes={episodes}")));
        words.extend((plan.seed != default.seed).then(|| format!("--seed={}", plan.seed)));
        words.extend(plan.probes.map(|probes| format!("--probes={probes}")));
        words.extend(plan.confirm.map(|fuel| format!("--confirm={fuel}")));
        words.extend(plan.budget.map(|budget| format!("--budget={budget}")));
        words.extend(self.limits.words());
        words.push(format!("--replay={}", failure.seed));
        // A flag and its value read better apart, unless the value looks like a flag.
        let words = words.iter().flat_map(|word| match word.split_once('=') {
            Some(("--confirm", _)) => vec![word.as_str()],
            Some((flag, value)) if flag.starts_with("--") && !value.starts_with('-') => {
                vec![flag, value]
            }
            _ => vec![word.as_str()],
        });
        format!("roundpen eval {}", shlex::try_join(words).expect("arguments hold no NUL"))
    }
}

/// A game and a plan that are ready. Clones share the budget for models.
#[derive(Clone)]
pub struct Evaluation {
    pub plan: Plan,
    executor: Executor,
    game: Result<Game, Fault>,
    opponent: Option<PlayerSpec>,
    models: Models,
}

impl Evaluation {
    /// Opens the opponent anew, with what this front end lends.
    pub fn seat_opponent(&mut self, frontend: &dyn Frontend) -> anyhow::Result<()> {
        let (Some(opponent), Ok(game)) = (&self.opponent, &self.game) else { return Ok(()) };
        self.models.seat(frontend, &self.executor, opponent, game, &mut self.plan)
    }

    /// `progress` hears of work just done, of [`Plan::work`] in all.
    pub fn run(
        &self,
        source: &Source,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Report, HostError> {
        match &self.game {
            Ok(game) => self.executor.evaluate_with_progress(source, game, &self.plan, progress),
            Err(fault) => Ok(Report::of_fault(fault.clone(), Blame::Game, &self.plan)),
        }
    }

    /// Plays only these rollouts, for [`Shard::merge`].
    pub fn shard(&self, source: &Source, rollouts: Range<u64>) -> Result<Shard, HostError> {
        match &self.game {
            Ok(game) => match catch_fault(self.executor.harness_for(source, &self.plan))? {
                Ok(harness) => evaluate_shard(&harness, game, &self.plan, rollouts, &|_| {}),
                Err(fault) => Ok(Shard::of_fault(fault, Blame::Harness)),
            },
            Err(fault) => Ok(Shard::of_fault(fault.clone(), Blame::Game)),
        }
    }
}
