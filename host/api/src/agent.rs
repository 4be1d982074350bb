//! Runs the terminal agent on tasks.

use std::path::PathBuf;

use anyhow::bail;
use clap::{ArgGroup, value_parser};
use roundpen_agent::{AgentLimits, Batch, Solver, TrialRunner, TrialSpec};
use roundpen_arena::{Fault, catch_fault};
use roundpen_hooks::AgentHarness;
use roundpen_model::{Model, ModelSpec};
use roundpen_play::HarnessSpec;
use roundpen_store::Run;
use roundpen_task::{Environments, Task};
use serde_json::{Value, json};

use crate::models::Models;
use crate::tasks::TaskOptions;
use crate::{Frontend, Selection, TrialOptions};

const AFTER_HELP: &str = "\
Exit status: 0 every trial was scored; 1 the harness is broken, --oracle failed a task or --nop \
passed one; 2 the job could not be done, or a trial has no reward.

Examples:
  roundpen agent --tasks examples/tasks --oracle
  roundpen agent --tasks examples/tasks --model gemini:gemini-3.8-flash --harness mine.py --out run";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, group = ArgGroup::new("solver").required(true))]
pub struct AgentOptions {
    /// A folder of tasks in Harbor's format, or one task
    #[arg(long, value_name = "DIR")]
    tasks: PathBuf,
    /// Only the tasks with these names; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    task: Vec<String>,
    /// PROVIDER:NAME, cmd:PROGRAM ARGS or replay:RUN
    #[arg(long, group = "solver")]
    model: Option<ModelSpec>,
    /// A .py, .rs or .wasm agent harness [default: what `roundpen new agent` writes]
    #[arg(long, conflicts_with_all = ["oracle", "nop"])]
    harness: Option<PathBuf>,
    /// Run each task's own solution, which must pass
    #[arg(long, group = "solver")]
    pub oracle: bool,
    /// Do nothing, which must not pass
    #[arg(long, group = "solver")]
    pub nop: bool,
    /// Trials of each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// A folder for the trials, calls and trajectories. The same command resumes it
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Check the tasks and their variables, the harness and the model's name, and count the trials
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    loading: TaskOptions,
    #[command(flatten)]
    pub trials: TrialOptions,
}

impl AgentOptions {
    pub fn tasks(&self) -> anyhow::Result<Selection> {
        let mut selection =
            self.loading.load(&self.folders()?, self.model.as_ref(), self.harness.as_deref());
        selection.sift(|task| task.check_variables(self.oracle));
        Ok(selection)
    }

    /// Named tasks are read by themselves, so that a broken one beside them is no obstacle.
    fn folders(&self) -> anyhow::Result<Vec<PathBuf>> {
        if self.task.is_empty() {
            return Ok(Task::folders_in(&self.tasks)?);
        }
        let mut folders = Vec::new();
        for name in std::collections::BTreeSet::from_iter(&self.task) {
            let folder = self.tasks.join(name);
            if folder.file_name() != Some(name.as_ref()) || !folder.is_dir() {
                bail!(
                    "{} has no task {name:?}; a task goes by the name of its folder",
                    self.tasks.display()
                );
            }
            folders.push(folder);
        }
        Ok(folders)
    }

    /// Opens the model and loads the harness, whose fault is a result.
    pub fn open(
        &self,
        frontend: &dyn Frontend,
        tasks: &[Task],
    ) -> anyhow::Result<Result<AgentRun<'_>, Fault>> {
        let limits = self.trials.agent_limits()?;
        let source =
            self.harness.as_ref().map(|it| HarnessSpec::from(it).read(None)).transpose()?;
        let models = self.trials.models.check(frontend, &self.model)?;
        let model = self.model.as_ref().map(|spec| models.open(frontend, spec)).transpose()?;
        let trials = TrialSpec::all("", tasks, 1..=self.repeats);
        let harness = catch_fault(self.trials.load_harness(frontend, source.as_ref()))?;
        Ok(harness.map(|harness| AgentRun {
            harness,
            trials,
            options: self,
            limits,
            model,
            models,
        }))
    }
}

/// Trials that are ready to run.
pub struct AgentRun<'a> {
    pub harness: AgentHarness,
    pub trials: Vec<TrialSpec>,
    options: &'a AgentOptions,
    limits: AgentLimits,
    model: Option<Model>,
    models: Models,
}

impl AgentRun<'_> {
    pub fn most_calls(&self) -> u64 {
        self.model.as_ref().map_or(0, |_| self.trials.len() as u64 * u64::from(self.limits.turns))
    }

    /// Calls `progress` after each trial.
    pub fn run(
        &self,
        environments: &Environments,
        progress: &(dyn Fn() + Sync),
    ) -> anyhow::Result<Batch> {
        let AgentOptions { out, oracle, trials, .. } = self.options;
        let run = out.as_ref().map(|out| Run::start(out, "agent", &self.settings())).transpose()?;
        if let Some((run, model)) = run.as_ref().zip(self.model.as_ref()) {
            run.resume(&[model])?;
        }
        let runner = TrialRunner {
            solver: match &self.model {
                Some(model) => Solver::Agent(&self.harness, model),
                None if *oracle => Solver::Oracle,
                None => Solver::Nop,
            },
            environments,
            limits: self.limits,
            parallel: trials.parallel.into(),
            run: run.as_ref(),
            keep_artifacts: true,
            skip_broken: true,
        };
        Ok(runner.run(&self.trials, &|_| progress())?)
    }

    /// What a resumed run must agree on. It may have other tasks and repeats.
    fn settings(&self) -> Value {
        let mut settings = self.solver_settings();
        self.options.loading.settings().for_each(|(name, value)| settings[name] = value);
        settings
    }

    fn solver_settings(&self) -> Value {
        let AgentOptions { oracle, nop, trials, .. } = self.options;
        let Some(model) = &self.model else { return json!({ "--oracle": oracle, "--nop": nop }) };
        json!({
            "--model": model.name(),
            "--model-option": self.models.options(),
            "--harness": self.harness.digest(),
            "--max-turns": self.limits.turns,
            "--agent-timeout": self.limits.time.map(|time| time.as_secs_f64()),
            "--command-timeout": self.limits.command_time.as_secs_f64(),
            "--context": self.limits.context_tokens,
            "limits on the harness": trials.limits.words(),
        })
    }
}
