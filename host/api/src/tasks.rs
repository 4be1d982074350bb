//! Reads a job's tasks, and accounts for each one that cannot run.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::NonEmptyStringValueParser;
use roundpen_model::ModelSpec;
use roundpen_task::{LoadOptions, Refusal, Scoring, Task, TaskError};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Frontend;

#[derive(clap::Args)]
#[command(next_help_heading = "Tasks")]
pub(crate) struct TaskOptions {
    /// Go on without the tasks that cannot run here
    #[arg(long)]
    pub skip_unsupported: bool,
    /// Build a task's Dockerfile even if it names a ready image
    #[arg(long)]
    force_build: bool,
    /// Which number in reward.json counts [default: `reward`, or the only one]
    #[arg(long, value_name = "KEY", value_parser = NonEmptyStringValueParser::new())]
    reward_key: Option<String>,
    /// The least reward that passes
    #[arg(long, value_name = "X", default_value_t = Scoring::default().pass_at,
        value_parser = finite, allow_negative_numbers = true)]
    pass_at: f64,
}

/// A job's tasks, sorted into those that can run and those that cannot.
pub struct Selection {
    pub tasks: Vec<Task>,
    pub skipped: Vec<Skipped>,
    may_skip: bool,
    /// How many of `skipped` the user has been told of.
    told: usize,
}

#[derive(Serialize)]
pub struct Skipped {
    pub task: String,
    reason: String,
    /// The command that runs it under Harbor, if that can.
    harbor: Option<String>,
}

impl TaskOptions {
    /// `model` and `harness` are for the commands that run unsupported tasks under Harbor.
    pub fn load(
        &self,
        folders: &[PathBuf],
        model: Option<&ModelSpec>,
        harness: Option<&Path>,
    ) -> Selection {
        let scoring = Scoring { reward_key: self.reward_key.clone(), pass_at: self.pass_at };
        let options = LoadOptions { force_build: self.force_build, scoring };
        let (mut tasks, mut skipped) = (Vec::new(), Vec::new());
        for folder in folders {
            match Task::load_with(folder, &options) {
                Ok(task) => tasks.push(task),
                Err(refusal) => skipped.push(Skipped {
                    task: Task::name_in(folder),
                    reason: refusal.to_string(),
                    harbor: matches!(refusal, Refusal::Unsupported(_))
                        .then(|| harbor_command(folder, model, harness)),
                }),
            }
        }
        Selection { tasks, skipped, may_skip: self.skip_unsupported, told: 0 }
    }

    /// What a resumed run must agree on. A default is left out, as older runs leave it.
    pub fn settings(&self) -> impl Iterator<Item = (String, Value)> {
        let pass_at = Some(self.pass_at).filter(|it| *it != Scoring::default().pass_at);
        let all = [("--reward-key", json!(self.reward_key)), ("--pass-at", json!(pass_at))];
        all.into_iter().filter(|(_, it)| !it.is_null()).map(|(name, it)| (name.into(), it))
    }
}

impl Selection {
    /// Sets aside each task that fails the check.
    pub(crate) fn sift(&mut self, mut check: impl FnMut(&Task) -> Result<(), TaskError>) {
        self.tasks.retain(|task| {
            let Err(error) = check(task) else { return true };
            let (task, text) = (task.name().to_owned(), error.to_string());
            let reason = text.strip_prefix(&format!("task {task}: ")).unwrap_or(&text).trim_end();
            self.skipped.push(Skipped { task, reason: reason.into(), harbor: None });
            false
        });
    }

    /// Lists the tasks that have been set aside since the last call. That is an error unless the
    /// user asked to skip them, and some task is left.
    pub fn settle(&mut self, frontend: &dyn Frontend) -> anyhow::Result<()> {
        let fresh = &self.skipped[std::mem::replace(&mut self.told, self.skipped.len())..];
        let (count, all, list) = (fresh.len(), self.tasks.len() + self.skipped.len(), list(fresh));
        if fresh.is_empty() {
            Ok(())
        } else if self.tasks.is_empty() {
            bail!("no task can run here\n{list}")
        } else if !self.may_skip {
            bail!(
                "{count} of {all} tasks cannot run here\n{list}\n\
                 To go on with the others, pass --skip-unsupported."
            )
        } else {
            frontend.notes()(&format!("Skipping {count} of {all} tasks:\n{list}"));
            Ok(())
        }
    }

    /// A result as JSON, with `skipped` if the user asked to skip.
    pub fn beside(&self, result: impl Serialize) -> Value {
        let mut result = json!(result);
        if self.may_skip {
            result["skipped"] = json!(self.skipped);
        }
        result
    }

    /// A result as text, with the names of the tasks that it leaves out.
    pub fn below(&self, result: String) -> String {
        match &*self.skipped_names().join(", ") {
            "" => result,
            names => format!("{result}\nSkipped: {names}"),
        }
    }

    pub(crate) fn skipped_names(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.skipped.iter().map(|it| &*it.task));
        names.sort_unstable();
        names
    }
}

/// Tasks with the same reason share an entry, since a missing engine may concern hundreds.
fn list(skipped: &[Skipped]) -> String {
    let mut entries = Vec::<(Vec<&str>, String)>::new();
    for Skipped { task, reason, harbor } in skipped {
        let text = harbor.as_ref().map_or(reason.clone(), |line| format!("{reason}:\n{line}"));
        match entries.iter_mut().find(|(_, other)| *other == text) {
            Some((names, _)) => names.push(task),
            None => entries.push((vec![task], text)),
        }
    }
    let entry = |(names, text): &(Vec<&str>, String)| {
        let noun = if names.len() == 1 { "task" } else { "tasks" };
        format!("  {noun} {}: {}", names.join(", "), text.trim_end().replace('\n', "\n    "))
    };
    Vec::from_iter(entries.iter().map(entry)).join("\n")
}

fn harbor_command(folder: &Path, model: Option<&ModelSpec>, harness: Option<&Path>) -> String {
    let model = match model {
        Some(spec) if spec.provider().is_some() => spec.name().replacen(':', "/", 1),
        Some(spec) => spec.name(),
        None => "MODEL".into(),
    };
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let (folder, model) = (quote(&folder.to_string_lossy()), quote(&model));
    let harness = harness.map(|it| format!(" --ak harness={}", quote(&it.to_string_lossy())));
    let harness = harness.unwrap_or_default();
    format!("harbor run -p {folder} -a roundpen.harbor:Agent -m {model}{harness}")
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| it.is_finite()).ok_or("expected a number, such as 0.8")
}
