//! Has the terminal agent improve its own harness.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::value_parser;
use roundpen_arena::{Language, Source};
use roundpen_evolve::{EvolveConfig, EvolveError, Gate, SplitPlan, SplitTable};
use roundpen_model::{Model, ModelSpec};
use serde_json::json;

use crate::{Frontend, TrialOptions};

const AFTER_HELP: &str = "\
Exit status: 0 an edit was promoted, or no held-in trial failed; 1 neither, or --from does not \
load; 2 the job could not be done.

Examples:
  roundpen evolve --tasks examples/tasks --model gemini:gemini-3.8-flash --out runs/mine
  roundpen evolve --tasks terminal-bench-2 --split paper --paper --model ollama:qwen3 --out runs/paper";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct EvolveOptions {
    /// A folder of tasks in Harbor's format
    #[arg(long, value_name = "DIR")]
    tasks: PathBuf,
    /// PROVIDER:NAME, cmd:PROGRAM ARGS or replay:RUN
    #[arg(long)]
    model: ModelSpec,
    /// The run's folder. The same command resumes it
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// Rounds in all; more continue a finished run
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// Edits proposed in each round
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = value_parser!(u32).range(1..=64))]
    proposals: u32,
    /// Trials of each task for each harness
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// Fresh trials of each task that must confirm a gain [default: --repeats, and at least 2]
    #[arg(long, value_name = "N", conflicts_with = "paper", value_parser = value_parser!(u32).range(..=1000))]
    confirmations: Option<u32>,
    /// Keep to the published method: its gate, its nine surfaces, its untested merges
    #[arg(long)]
    paper: bool,
    /// python or rust [default: that of --from, else python]
    #[arg(long)]
    language: Option<Language>,
    /// A .py or .rs agent harness to start from [default: what `roundpen new agent` writes]
    #[arg(long, value_name = "HARNESS")]
    from: Option<PathBuf>,
    /// Check the tasks, the harness and the model's name, show the split and count the trials
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    splits: SplitOptions,
    #[command(flatten)]
    pub trials: TrialOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The split (a LIST is a file of names, or names between commas)")]
struct SplitOptions {
    /// `paper`, or a file with a task and held-in, held-out or test on each line
    #[arg(long, value_name = "TABLE")]
    split: Option<PathBuf>,
    /// The tasks whose failures the model studies [default: the rest]
    #[arg(long, value_name = "LIST")]
    held_in: Option<String>,
    /// The tasks that only the gate sees [default: a share, or the rest after --held-in]
    #[arg(long, value_name = "LIST")]
    held_out: Option<String>,
    /// Tasks that run only at the end, on the first and the last harness
    #[arg(long, value_name = "LIST")]
    test: Option<String>,
    /// The share of tasks to hold out, after those for the test
    #[arg(long, value_name = "SHARE", default_value_t = SplitPlan::default().held_out_share,
        value_parser = share, conflicts_with_all = ["split", "held_in", "held_out"])]
    held_out_share: f64,
    /// The share of tasks to draw for the test, such as 0.2 [default: none]
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with = "test")]
    test_share: Option<f64>,
    /// Decides which tasks are drawn
    #[arg(long, value_name = "S", default_value_t = SplitPlan::default().seed)]
    seed: u64,
}

impl EvolveOptions {
    /// Checks the options, reads the tasks and opens the model.
    pub fn open(&self, frontend: &dyn Frontend) -> anyhow::Result<(EvolveConfig, Model)> {
        let models = self.trials.models.check(frontend, [&self.model])?;
        let from = self.from.as_ref().map(Source::read).transpose()?;
        let language = from.as_ref().map(Source::language).or(self.language);
        if language == Some(Language::Component) {
            bail!("a model cannot edit a component: --from takes a .py or .rs file");
        }
        if self.language.is_some() && self.language != language {
            bail!("--from is not in the --language asked for, and every edit is in its language");
        }
        let (split, tasks) = self.splits.plan().load(&self.tasks)?;
        let &Self { rounds, proposals, repeats, paper, .. } = self;
        let confirmations = if paper { 0 } else { self.confirmations.unwrap_or(repeats.max(2)) };
        let fixed = [
            ("--model-option".into(), json!(models.options())),
            ("--stack".into(), json!(self.trials.limits.stack())),
        ];
        let config = EvolveConfig {
            out: self.out.clone(),
            tasks,
            split,
            language: language.unwrap_or_default(),
            from: from.map(|source| source.text()).transpose().map_err(EvolveError::Start)?,
            rounds,
            proposals,
            gate: Gate { repeats, confirmations },
            paper,
            parallel: self.trials.parallel.into(),
            agent_limits: self.trials.agent_limits()?,
            limits: self.trials.limits.limits(),
            fixed: fixed.into(),
        };
        config.validate()?;
        Ok((config, models.open(frontend, &self.model)?))
    }
}

impl SplitOptions {
    fn plan(&self) -> SplitPlan {
        let table = |path: &Path| match path.as_os_str() == "paper" {
            true => SplitTable::Paper,
            false => SplitTable::File(path.into()),
        };
        SplitPlan {
            table: self.split.as_deref().map(table),
            held_in: self.held_in.clone(),
            held_out: self.held_out.clone(),
            test: self.test.clone(),
            test_share: self.test_share.unwrap_or(0.0),
            held_out_share: self.held_out_share,
            seed: self.seed,
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| *share > 0.0 && *share < 1.0);
    share.ok_or("expected a number between 0 and 1, such as 0.25")
}
