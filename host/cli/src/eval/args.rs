use std::path::{Path, PathBuf};

use roundpen_arena::{CONFIRM_FUEL, Failure, Mode, Openings, Plan, Report};
use roundpen_play::PlayerSpec;

use crate::game_args::GameArgs;
use crate::limit_args::LimitArgs;
use crate::model_args::ModelArgs;
use crate::values::fuel;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen eval othello.py --game textarena:Othello-v0-train\n  \
    roundpen eval a.rs b.py --game tic-tac-toe --episodes 100 --json")]
pub struct Args {
    /// .py, .rs or .wasm files, or folders of runs; each gets a result of its own
    #[arg(required = true, value_name = "HARNESS")]
    pub harnesses: Vec<PathBuf>,
    /// A built-in game, textarena:ID, or a .wasm, .rs or .py file
    #[arg(long)]
    pub game: String,
    /// verifier, filter or policy
    #[arg(long, default_value_t = Plan::default().mode)]
    mode: Mode,
    /// Who takes the other seats: HARNESS, MODEL, MODEL+verifier=HARNESS, MODEL+filter=HARNESS
    /// or human [default: the harness itself]
    #[arg(long, value_name = "PLAYER")]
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
    #[arg(long, value_name = "F", value_parser = fuel, require_equals = true)]
    confirm: Option<Option<u64>>,
    /// Fuel for the whole evaluation, shared equally by the rollouts; spelled as --fuel
    #[arg(long, value_name = "F", value_parser = fuel)]
    budget: Option<u64>,
    /// Show only this run's episode with that seed, move by move
    #[arg(long, value_name = "SEED")]
    pub replay: Option<u64>,
    /// List each episode's seed, rewards and ending
    #[arg(long)]
    details: bool,
    /// Print one line of JSON for each harness
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: GameArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl Args {
    pub fn plan(&self) -> Plan {
        let &Self { mode, envs, steps, episodes, seed, threads, probes, details, replay, .. } =
            self;
        let limits = self.limits.limits();
        Plan {
            mode,
            openings: self.openings,
            envs,
            steps,
            episodes,
            seed,
            threads,
            probes,
            confirm: self.confirm.map(|fuel| fuel.unwrap_or(CONFIRM_FUEL)),
            limits,
            budget: self.budget,
            details,
            replay,
            ..Plan::default()
        }
    }

    /// A shell command that meets the failure again.
    pub fn replay_command(&self, harness: &Path, report: &Report, failure: &Failure) -> String {
        let (plan, default) = (self.plan(), Plan::default());
        let harness = match harness.to_string_lossy() {
            name if name.starts_with('-') => format!("./{name}"),
            name => name.into_owned(),
        };
        let mut words = vec![harness, format!("--game={}", self.game)];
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
