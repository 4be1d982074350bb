//! What to search for, and how hard.

use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{
    Executor, FUEL_PER_SECOND, GameSpec, HostError, Language, Mode, Openings, Plan, Source,
    paper_figures,
};
use roundpen_model::ModelSpec;
use roundpen_play::digest_of;
use roundpen_play::{PlayerSpec, RunError, folder_of};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::draft::MAX_CODE_BYTES;

/// The paper's mean over its 145 games.
const USUAL_ITERATIONS: f64 = 10.3;
const USUAL_POLICY_ITERATIONS: f64 = 89.4;

/// The default budget of an evaluation, which grows with its size.
const LEAST_BUDGET: u64 = 60 * FUEL_PER_SECOND;
const BUDGET_OF_A_STEP: u64 = LEAST_BUDGET / 10_000;
const BUDGET_OF_AN_EPISODE: u64 = 30 * FUEL_PER_SECOND;

/// One run of [`synthesize`](crate::synthesize).
#[derive(Clone, Debug)]
pub struct SearchConfig {
    /// Searched one after another.
    pub games: Vec<GameSpec>,
    /// The run's folder.
    pub out: PathBuf,
    /// Python or Rust.
    pub language: Language,
    /// How each candidate is evaluated. See [`SearchConfig::plan_for`].
    pub plan: Plan,
    /// Whether a policy plays just the plan's episodes, and no more where fuel would allow it.
    pub fixes_episodes: bool,
    /// The fuel that all sides may burn on a policy's episodes. Default 10 s, and 60 s in a league.
    pub race: Option<u64>,
    /// Who a policy plays against, in games that have more than one player. With none or several,
    /// it plays a league.
    pub opponents: Vec<PlayerSpec>,
    /// A harness to start from, in either language.
    pub from: Option<Source>,
    /// Whether to leave out all that we add to the published method.
    pub paper: bool,
    /// The limits of each game's search. They may differ when the run is resumed.
    pub limits: SearchLimits,
}

/// The parts of a search that the published method lacks, each on or off.
#[derive(Clone, Copy, Default)]
pub(crate) struct Method {
    pub openings: Openings,
    pub probes: Option<u64>,
    pub patience: u32,
    /// A full score must be earned again on unseen seeds.
    pub confirms: bool,
    /// Every failure costs score and is shown, and not only those that end a rollout.
    pub counts_all_failures: bool,
    /// A harness that ends no episode loses score.
    pub penalizes_stalls: bool,
    /// Prompts show a sample episode.
    pub shows_episodes: bool,
    /// A refinement is a conversation with tools and notes, in place of a critic and a refiner.
    pub converses: bool,
    /// A game starts from the harnesses that solved its variants.
    pub tries_siblings: bool,
    /// A policy replaces the best only if it gains on fresh seeds, and the sampler goes by rank.
    pub races: bool,
}

/// When a search gives up, and how fast it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchLimits {
    /// Default 256.
    pub iterations: u32,
    /// Iterations without a new best node, or 0 for any number. Default 50.
    pub patience: u32,
    /// Refinements in flight. Default 1, at which a search repeats exactly.
    pub parallel: u32,
    /// The most calls in one refinement. Default 8. With 1, the model gets no tools.
    pub turns: u32,
}

impl Default for SearchLimits {
    fn default() -> Self {
        Self { iterations: 256, patience: 50, parallel: 1, turns: 8 }
    }
}

/// The model calls of a new run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CallEstimate {
    /// If each game takes as many iterations as in the paper, and those half their turns.
    pub calls: u64,
    /// If each game takes all its iterations.
    pub most_calls: u64,
}

impl SearchConfig {
    const MAX_PARALLEL: u32 = 256;
    const MAX_TURNS: u32 = 100;

    /// The default evaluation: the paper's rollouts, or for a policy 20 episodes with room for
    /// a whole game of 2048.
    pub fn plan_for(mode: Mode) -> Plan {
        let plan = Plan { mode, ..Plan::default() };
        match mode {
            Mode::Policy => Plan { episodes: Some(20), steps: 5000, ..plan },
            Mode::Verifier | Mode::Filter => plan,
        }
    }

    /// Resolves the `--paper` preset.
    pub(crate) fn method(&self) -> Method {
        if self.paper {
            return Method { openings: Openings::Never, probes: Some(0), ..Method::default() };
        }
        Method {
            openings: self.plan.openings,
            probes: self.plan.probes,
            patience: self.limits.patience,
            confirms: true,
            counts_all_failures: true,
            penalizes_stalls: true,
            shows_episodes: true,
            converses: true,
            tries_siblings: true,
            races: self.plan.mode == Mode::Policy,
        }
    }

    /// Why `--paper` cannot go with the other options, if it cannot.
    fn conflict_with_paper(&self) -> Option<&'static str> {
        if self.from.is_some() || self.limits.parallel > 1 {
            Some("the paper's search starts from a stub, and refines one node at a time")
        } else if self.plan.probes > Some(0) || self.plan.confirm.is_some() {
            Some("the paper's search makes no probes")
        } else if self.race.is_some() || self.opponents.len() > 1 {
            Some("the paper's search plays fixed episodes, against one opponent at most")
        } else {
            let has_openings = self.plan.openings == Openings::Always;
            has_openings.then_some("the paper's search plays no random openings")
        }
    }

    /// The harness to start from, if it is in the other language.
    pub(crate) fn to_port(&self) -> Option<&Source> {
        self.from.as_ref().filter(|from| from.language() != self.language)
    }

    /// A candidate's fuel for one evaluation.
    pub(crate) fn budget(&self) -> u64 {
        let each =
            if self.plan.episodes.is_some() { BUDGET_OF_AN_EPISODE } else { BUDGET_OF_A_STEP };
        self.plan.budget.unwrap_or(self.plan.work().saturating_mul(each).max(LEAST_BUDGET))
    }

    /// The paper's iteration makes two calls. A conversation makes from one to all its turns.
    pub fn estimate(&self) -> CallEstimate {
        let most = f64::from(self.limits.iterations);
        let usual = self.games.iter().map(|game| match paper_figures(&game.name) {
            _ if self.plan.mode == Mode::Policy => USUAL_POLICY_ITERATIONS,
            Some(paper) => f64::from(paper.iterations),
            None => USUAL_ITERATIONS,
        });
        let turns = if self.paper { 2 } else { self.limits.turns };
        let mean = if self.paper { 2.0 } else { f64::from(turns).midpoint(1.0) };
        let calls = usual.map(|iterations| mean * iterations.min(most)).sum::<f64>().round() as u64;
        CallEstimate { calls, most_calls: u64::from(turns) * most as u64 * self.games.len() as u64 }
    }

    /// Refuses a search that cannot be carried out.
    pub fn validate(&self) -> Result<(), HostError> {
        self.plan.validate()?;
        let folders: Vec<_> = self.games.iter().map(|game| folder_of(&game.name)).collect();
        let twice = (1..folders.len()).find(|&index| folders[..index].contains(&folders[index]));
        let from = self.from.as_ref();
        let problem = if let Some(index) = twice {
            format!("two of the games would share the folder {}", folders[index])
        } else if self.games.is_empty() {
            "there is no game to search for".into()
        } else if [Some(self.language), from.map(Source::language)]
            .contains(&Some(Language::Component))
        {
            "a search needs Python or Rust source, and cannot edit a .wasm file".into()
        } else if !(1..=Self::MAX_PARALLEL).contains(&self.limits.parallel) {
            format!("parallel must be from 1 to {}", Self::MAX_PARALLEL)
        } else if !(1..=Self::MAX_TURNS).contains(&self.limits.turns) {
            format!("turns must be from 1 to {}", Self::MAX_TURNS)
        } else if let Some(why) = self.conflict_with_paper().filter(|_| self.paper) {
            why.into()
        } else if !self.opponents.is_empty() && self.plan.mode != Mode::Policy {
            "only a policy is searched against an opponent; add --mode policy".into()
        } else if self.race.is_some() && (self.plan.mode != Mode::Policy || self.fixes_episodes) {
            "--race sets how many episodes a policy plays; it needs --mode policy, and no --episodes"
                .into()
        } else if let Some(Err(fault)) = from.map(Source::text) {
            fault.message
        } else if from.iter().flat_map(|it| it.text()).any(|code| code.len() > MAX_CODE_BYTES) {
            format!("a harness to start from may have at most {} KiB", MAX_CODE_BYTES >> 10)
        } else {
            return Ok(());
        };
        Err(HostError::new(problem))
    }

    /// A candidate's code, as the compiler takes it.
    pub(crate) fn source(&self, code: &str) -> Source {
        Source::new(format!("harness.{}", self.language.extension()), self.language, code)
    }

    /// Where a game's best harness goes, within the run.
    pub fn harness_file(&self, scope: &str) -> PathBuf {
        let folder = Path::new(if self.games.len() > 1 { scope } else { "" });
        folder.join(format!("harness.{}", self.language.extension()))
    }

    /// All that gives a score its meaning, under the names of the flags.
    pub(crate) fn settings(&self, executor: &Executor) -> Result<Value, RunError> {
        let mut games = Map::new();
        for GameSpec { name, options, keep_hints, data, limits } in &self.games {
            let data = data.as_ref().and_then(|folder| folder.canonicalize().ok());
            let opponents = self.opponents.iter().map(|it| opponent_identity(it, name));
            let mut opponents: Vec<_> = opponents.collect();
            let settings = json!({
                "source": identity(name)?,
                "--opponent": if opponents.len() > 1 { Some(opponents.into()) } else { opponents.pop() },
                "--game-option": options,
                "--keep-hints": keep_hints,
                "--game-data": data.as_deref().map(Path::to_string_lossy),
                "--game-fuel": limits.fuel,
                "--game-memory": limits.memory,
            });
            games.insert(folder_of(name), settings);
        }
        let plan @ Plan { limits, .. } = &self.plan;
        Ok(json!({
            "--game": games,
            "--mode": plan.mode,
            "--language": self.language,
            "--paper": self.paper,
            "--stack": executor.compiler().sandbox().stack(),
            "--envs": plan.envs,
            "--steps": plan.steps,
            "--episodes": plan.episodes,
            "--seed": plan.seed,
            "--probes": plan.probes,
            "--confirm": plan.confirm,
            "--budget": plan.budget,
            "--race": self.race,
            "--openings": Some(plan.openings).filter(|it| *it != Openings::default()),
            "--fuel": limits.fuel,
            "--memory": limits.memory,
            "--return-size": limits.return_size,
        }))
    }
}

/// A file is known by its content, and any other game by its name.
fn identity(game: &str) -> Result<String, RunError> {
    let path = Path::new(game);
    if Language::of(path).is_some() { digest_of(path) } else { Ok(game.into()) }
}

/// A missing harness is no error here, since a game for one player loads no opponent.
fn opponent_identity(opponent: &PlayerSpec, game: &str) -> Value {
    if let PlayerSpec::Baseline(baseline) = opponent {
        return baseline.to_string().into();
    }
    let model = opponent.model().map(ModelSpec::name);
    json!({ "model": model, "harness": opponent.harness_digest(game).unwrap_or_default() })
}

/// Each iteration has its own generator, so that a resumed search draws as an unbroken one does.
pub(crate) fn iteration_rng(seed: u64, iteration: u32) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(iteration))
}
