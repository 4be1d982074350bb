use std::path::PathBuf;

use anyhow::bail;
use clap::{ArgGroup, value_parser};
use roundpen_model::ModelSpec;
use roundpen_task::Task;

use crate::limit_args::LimitArgs;
use crate::model_args::ModelArgs;
use crate::trial_args::TrialArgs;

const AFTER_HELP: &str = "\
Exit status: 0 every trial was scored; 1 the harness is broken, --oracle failed a task or --nop \
passed one; 2 the job could not be done, or a trial has no reward.

Examples:
  roundpen agent --tasks examples/tasks --oracle
  roundpen agent --tasks examples/tasks --model gemini:gemini-2.5-flash --harness mine.py --out run";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, group = ArgGroup::new("solver").required(true))]
pub struct Args {
    /// A folder of tasks in Harbor's format, or one task
    #[arg(long, value_name = "DIR")]
    tasks: PathBuf,
    /// Only the tasks with these names; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    task: Vec<String>,
    /// PROVIDER:NAME, cmd:PROGRAM ARGS or replay:RUN
    #[arg(long, group = "solver")]
    pub model: Option<ModelSpec>,
    /// A .py, .rs or .wasm agent harness [default: what `roundpen new agent` writes]
    #[arg(long, conflicts_with_all = ["oracle", "nop"])]
    pub harness: Option<PathBuf>,
    /// Run each task's own solution, which must pass
    #[arg(long, group = "solver")]
    pub oracle: bool,
    /// Do nothing, which must not pass
    #[arg(long, group = "solver")]
    pub nop: bool,
    /// Trials of each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    pub repeats: u32,
    /// A folder for the trials, calls and trajectories. The same command resumes it
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// Check the tasks, the harness and the model's name, and count the trials
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub trials: TrialArgs,
    #[command(flatten)]
    pub model_settings: ModelArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl Args {
    /// Named tasks are read by themselves, so that a broken one beside them is no obstacle.
    pub fn tasks(&self) -> anyhow::Result<Vec<Task>> {
        if self.task.is_empty() {
            return Ok(Task::all_in(&self.tasks)?);
        }
        let mut tasks = Vec::new();
        for name in std::collections::BTreeSet::from_iter(&self.task) {
            let folder = self.tasks.join(name);
            if folder.file_name() != Some(name.as_ref()) || !folder.is_dir() {
                bail!(
                    "{} has no task {name:?}; a task goes by the name of its folder",
                    self.tasks.display()
                );
            }
            tasks.push(Task::load(folder)?);
        }
        Ok(tasks)
    }
}
