use std::path::PathBuf;

use roundpen_arena::{Language, Mode, Openings, Plan, Source, expand_sets};
use roundpen_model::ModelSpec;
use roundpen_play::{HarnessSpec, PlayerSpec};
use roundpen_synth::{SearchConfig, SearchLimits};

use crate::game_args::GameArgs;
use crate::limit_args::LimitArgs;
use crate::model_args::ModelArgs;
use crate::values::fuel;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen synth --game textarena:Othello-v0 --model gemini:gemini-2.5-flash --out runs/othello\n  \
    roundpen synth --game 2048 --mode policy --from 2048.py --language rust --model ollama:qwen3 --out runs/2048")]
pub struct Args {
    /// One game or more, or a set such as paper-145
    #[arg(long = "game", value_name = "GAME", required = true, num_args = 1..)]
    games: Vec<String>,
    /// PROVIDER:NAME, cmd:PROGRAM ARGS or replay:RUN
    #[arg(long)]
    pub model: ModelSpec,
    /// The run's folder. The same command resumes it
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// verifier, filter or policy
    #[arg(long, default_value_t = Mode::default())]
    mode: Mode,
    /// python or rust [default: that of --from, else python]
    #[arg(long)]
    language: Option<Language>,
    /// The most refinements for each game
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().iterations)]
    iterations: u32,
    /// Give up after this many without a better score; 0 for never
    #[arg(long, value_name = "N", default_value_t = SearchLimits::default().patience, conflicts_with = "paper")]
    patience: u32,
    /// Refinements in flight
    #[arg(long, value_name = "K", default_value_t = SearchLimits::default().parallel)]
    parallel: u32,
    /// Start from this harness or run, or port it from the other language
    #[arg(long, value_name = "HARNESS")]
    from: Option<PathBuf>,
    /// Who a policy plays against, in a game for two or more
    #[arg(long, value_name = "PLAYER")]
    opponent: Option<PlayerSpec>,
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
    evaluation: EvaluationArgs,
    #[command(flatten)]
    pub models: ModelArgs,
    #[command(flatten)]
    settings: GameArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "How each candidate is evaluated, as in `roundpen eval`")]
struct EvaluationArgs {
    /// Rollouts
    #[arg(long, value_name = "N", default_value_t = Plan::default().envs)]
    envs: u32,
    /// Steps in each rollout, or in each episode [default: 1000, and 5000 for a policy]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Play exactly this many episodes [default: 20 for a policy]
    #[arg(long, value_name = "N")]
    episodes: Option<u64>,
    /// Of the episodes and of the sampler
    #[arg(long, value_name = "S", default_value_t = Plan::default().seed)]
    seed: u64,
    /// Further checks of the checker [default: as in eval]
    #[arg(long, value_name = "N")]
    probes: Option<u64>,
    /// Fuel for the probes that confirm a checker before it counts as solved [default: 30s]
    #[arg(long, value_name = "F", value_parser = fuel)]
    confirm: Option<u64>,
    /// A candidate's fuel for one evaluation [default: 6ms a step or 30s an episode, at least 60s]
    #[arg(long, value_name = "F", value_parser = fuel)]
    budget: Option<u64>,
    /// Whether episodes against an opponent begin with random moves: always, never, or auto once they repeat
    #[arg(long, value_name = "WHEN", default_value_t)]
    openings: Openings,
    /// Changes no result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Args {
    pub fn job(&self) -> anyhow::Result<SearchConfig> {
        let rival = self.opponent.as_ref().and_then(PlayerSpec::model);
        self.models.settings().check_shared_by([&self.model].into_iter().chain(rival))?;
        let EvaluationArgs {
            envs,
            steps,
            episodes,
            seed,
            probes,
            confirm,
            budget,
            openings,
            threads,
        } = self.evaluation;
        let default = SearchConfig::plan_for(self.mode);
        let (steps, episodes) = (steps.unwrap_or(default.steps), episodes.or(default.episodes));
        let limits = self.limits.limits();
        let games = expand_sets(&self.games);
        let from = match (&self.from, &games[..]) {
            (None, _) => None,
            (Some(path), [game]) => Some(HarnessSpec::from(path).read(Some(game))?),
            (Some(path), _) if path.is_dir() => anyhow::bail!(
                "--from takes a run's folder for one game only; for several, name a file"
            ),
            (Some(path), _) => Some(Source::read(path)?),
        };
        let language = self.language.or(from.as_ref().map(Source::language));
        let &Self { iterations, patience, parallel, paper, .. } = self;
        Ok(SearchConfig {
            games: games.iter().map(|name| self.settings.spec(name)).collect(),
            out: self.out.clone(),
            language: language.unwrap_or_default(),
            plan: Plan {
                envs,
                steps,
                episodes,
                seed,
                probes,
                confirm,
                budget,
                openings,
                threads,
                limits,
                ..default
            },
            opponent: self.opponent.clone(),
            from,
            paper,
            effort: SearchLimits { iterations, patience, parallel },
        })
    }
}
