//! Has the terminal agent improve its own harness.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::value_parser;
use roundpen_agent::{check_scorable, prepare_images};
use roundpen_arena::{Language, Source};
use roundpen_evolve::{EvolveConfig, EvolveError, Gate, Progress, Split, SplitPlan, SplitTable};
use roundpen_model::{Model, ModelSpec};
use roundpen_runtime::pool::spread;
use roundpen_store::Run;
use roundpen_task::{Environments, Task, TaskError};
use serde_json::json;

use crate::tasks::TaskOptions;
use crate::{Frontend, Selection, TrialOptions};

/// The setting under which a run keeps the names of the tasks that it skips.
const SKIPPED: &str = "the list of skipped tasks";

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
    pub out: PathBuf,
    /// Rounds in all; more continue a finished run
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// Edits proposed in each round
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = value_parser!(u32).range(1..=64))]
    proposals: u32,
    /// A proposer's turns, in which it can read held-in trials; 1 gives it no tools
    #[arg(long, value_name = "N", default_value_t = 8, conflicts_with = "paper", value_parser = value_parser!(u32).range(1..=100))]
    turns: u32,
    /// Trials of each task for each harness
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// Fresh trials of each task that must confirm a gain [default: --repeats, and at least 2]
    #[arg(long, value_name = "N", conflicts_with = "paper", value_parser = value_parser!(u32).range(..=1000))]
    confirmations: Option<u32>,
    /// Keep to the published method: its gate, its nine surfaces, its untested merges
    #[arg(long, conflicts_with = "allow_harness_commands")]
    paper: bool,
    /// python or rust [default: that of --from, else python]
    #[arg(long)]
    language: Option<Language>,
    /// A .py or .rs agent harness to start from [default: what `roundpen new agent` writes]
    #[arg(long, value_name = "HARNESS")]
    from: Option<PathBuf>,
    /// Check the tasks and their variables, the harness and the model's name, show the split and count the trials
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    splits: SplitOptions,
    #[command(flatten)]
    loading: TaskOptions,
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
    /// Reads only the tasks that the split uses.
    pub fn tasks(&self) -> anyhow::Result<Selection> {
        let split = self.split(&[])?;
        let mut folders = Task::folders_in(&self.tasks)?;
        let used = HashSet::<&str>::from_iter(split.tasks().map(|(name, _)| name));
        folders.retain(|folder| used.contains(&*Task::name_in(folder)));
        let mut selection = self.loading.load(&folders, Some(&self.model), self.from.as_deref());
        selection.sift(|task| task.check_variables(false));
        // A run keeps its split, even if a task that it skipped can run now.
        let run = self.loading.skip_unsupported.then(|| Run::read(&self.out).ok()).flatten();
        let (_, settings) = run.map(|run| run.origin()).transpose()?.unwrap_or_default();
        let skipped = settings[SKIPPED].as_array().cloned().unwrap_or_default();
        selection.sift(|task| match skipped.contains(&json!(task.name())) {
            true => Err(TaskError::Setup("it was skipped when the run began".into())),
            false => Ok(()),
        });
        Ok(selection)
    }

    /// Gets each task's images and, for a new run, sees that it can be scored. This precedes the
    /// run, since mending a task would change the run's settings.
    pub fn prepare(
        &self,
        selection: &mut Selection,
        environments: &Environments,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) {
        let (tasks, is_new) = (&selection.tasks, !Run::is_in(&self.out));
        progress(Progress::Began { what: "Preparing", count: tasks.len(), unit: "task" });
        let prepare = |task: &Task| {
            let prepared = prepare_images(environments, task)
                .and_then(|()| if is_new { check_scorable(environments, task) } else { Ok(()) });
            progress(Progress::Advanced);
            prepared
        };
        let threads = tasks.len().min(self.trials.parallel.into());
        let mut results = spread(tasks.iter(), threads, None, prepare, |_| false).into_iter();
        selection.sift(|_| results.next().expect("each task has its result"));
    }

    /// Makes the tasks that are left those of the run.
    pub fn select(&self, config: &mut EvolveConfig, selection: &Selection) -> anyhow::Result<()> {
        let skipped = selection.skipped_names();
        (config.split, config.tasks) = (self.split(&skipped)?, selection.tasks.clone());
        config.fixed.extend((!skipped.is_empty()).then(|| (SKIPPED.into(), json!(skipped))));
        Ok(config.validate()?)
    }

    fn split(&self, skipped: &[&str]) -> anyhow::Result<Split> {
        let folders = Task::folders_in(&self.tasks)?;
        let names = Vec::from_iter(folders.iter().map(|folder| Task::name_in(folder)));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        Ok(self.splits.plan().split_without(&names, skipped)?)
    }

    /// Checks the options and opens the model.
    pub fn open(
        &self,
        frontend: &dyn Frontend,
        selection: &Selection,
    ) -> anyhow::Result<(EvolveConfig, Model)> {
        let models = self.trials.models.check(frontend, [&self.model])?;
        let from = self.from.as_ref().map(Source::read).transpose()?;
        let language = from.as_ref().map(Source::language).or(self.language);
        if language == Some(Language::Component) {
            bail!("a model cannot edit a component: --from takes a .py or .rs file");
        }
        if self.language.is_some() && self.language != language {
            bail!("--from is not in the --language asked for, and every edit is in its language");
        }
        let &Self { rounds, proposals, turns, repeats, paper, .. } = self;
        let confirmations = if paper { 0 } else { self.confirmations.unwrap_or(repeats.max(2)) };
        let fixed = [
            ("--model-option".into(), json!(models.options())),
            ("--stack".into(), json!(self.trials.limits.stack())),
        ];
        let mut config = EvolveConfig {
            out: self.out.clone(),
            tasks: Vec::new(),
            split: Split::default(),
            language: language.unwrap_or_default(),
            from: from.map(|source| source.text()).transpose().map_err(EvolveError::Start)?,
            rounds,
            proposals,
            turns,
            gate: Gate { repeats, confirmations },
            paper,
            allows_commands: self.trials.allow_harness_commands,
            parallel: self.trials.parallel.into(),
            agent_limits: self.trials.agent_limits()?,
            limits: self.trials.limits.limits(),
            fixed: fixed.into_iter().chain(self.loading.settings()).collect(),
        };
        self.select(&mut config, selection)?;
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
