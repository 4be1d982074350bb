//! A batch's pass rates, task by task.

use std::collections::{BTreeMap, HashMap};

use roundpen_model::Usage;
use roundpen_runtime::Fault;
use serde::Serialize;

use crate::{Batch, SetupFailure, Trial, TrialEnd};

/// The results of a batch, without its trajectories.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// `passed` over `trials`, if any has a reward and no fault cut the batch short.
    pub pass_rate: Option<f64>,
    /// Trials whose reward was enough.
    pub passed: usize,
    /// Trials that ran to their tests, or were given up after unscored ones.
    pub trials: usize,
    /// Those whose tests left no reward. The agent may be the cause, so they did not pass.
    pub unscored: usize,
    /// The unscored trials, and those that were not run, which are in no rate.
    pub errors: usize,
    /// What the harness did wrong.
    pub fault: Option<Fault>,
    /// The model calls of all trials.
    pub usage: Usage,
    /// In the order given.
    pub tasks: Vec<TaskSummary>,
}

/// As [`Summary`], for one task.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TaskSummary {
    /// Its name.
    pub task: String,
    /// `passed` over `trials`, if any has a reward.
    pub pass_rate: Option<f64>,
    /// Trials whose reward was enough.
    pub passed: usize,
    /// Trials that ran to their tests, or were given up after unscored ones.
    pub trials: usize,
    /// Those whose tests left no reward.
    pub unscored: usize,
    /// One for each trial that was not run or not scored.
    pub errors: Vec<String>,
    /// One for each trial that ran.
    pub results: Vec<TrialSummary>,
}

/// The fields of a [`Trial`] that are short.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[expect(missing_docs, reason = "`Trial` describes each")]
pub struct TrialSummary {
    pub key: String,
    pub reward: Option<f64>,
    pub rewards: BTreeMap<String, f64>,
    pub passed: bool,
    pub end: TrialEnd,
    pub usage: Usage,
    pub seconds: f64,
    pub verifier_output: String,
    pub verifier_timed_out: bool,
    pub warnings: Vec<String>,
}

impl Summary {
    /// Adds up a batch that was run on the tasks with these names.
    pub fn of<'a>(tasks: impl IntoIterator<Item = &'a str>, batch: &Batch) -> Self {
        let mut by_task = HashMap::<&str, (Vec<_>, Vec<_>)>::new();
        batch.trials.iter().for_each(|it| by_task.entry(&it.task).or_default().0.push(it));
        batch.broken.iter().for_each(|it| by_task.entry(&it.task).or_default().1.push(it));
        let summarize = |task: &str| {
            let (trials, broken) = by_task.remove(task).unwrap_or_default();
            TaskSummary::of(task, &trials, &broken)
        };
        let tasks: Vec<_> = tasks.into_iter().map(summarize).collect();
        let sum = |count: fn(&TaskSummary) -> usize| tasks.iter().map(count).sum();
        let (passed, trials) = (sum(|it| it.passed), sum(|it| it.trials));
        let unscored = sum(|it| it.unscored);
        let mut usage = Usage::default();
        batch.trials.iter().for_each(|trial| usage += trial.usage);
        let (errors, fault) = (sum(|it| it.errors.len()), batch.fault.clone());
        let pass_rate = rate(passed, trials, unscored).filter(|_| fault.is_none());
        Self { pass_rate, passed, trials, unscored, errors, fault, usage, tasks }
    }
}

impl TaskSummary {
    fn of(task: &str, trials: &[&Trial], broken: &[&SetupFailure]) -> Self {
        let own = || trials.iter().copied();
        let passed = own().filter(|trial| trial.passed).count();
        let unscored = own().filter(|trial| trial.error.is_some()).count();
        // Trials that were given up after unscored ones count too, or failing would raise the rate.
        let given_up = if unscored > 0 { broken.len() } else { 0 };
        let trials = own().filter(|trial| trial.fault().is_none()).count() + given_up;
        let unscored = unscored + given_up;
        let broken = broken.iter().map(|it| it.error.clone());
        Self {
            task: task.into(),
            pass_rate: rate(passed, trials, unscored),
            passed,
            trials,
            unscored,
            errors: own().filter_map(|trial| trial.error.clone()).chain(broken).collect(),
            results: own().map(TrialSummary::of).collect(),
        }
    }
}

impl TrialSummary {
    fn of(trial: &Trial) -> Self {
        let &Trial { reward, passed, usage, seconds, verifier_timed_out, .. } = trial;
        Self {
            key: trial.key.clone(),
            reward,
            rewards: trial.rewards.clone(),
            passed,
            end: trial.end.clone(),
            usage,
            seconds,
            verifier_output: trial.verifier_output.clone(),
            verifier_timed_out,
            warnings: trial.warnings.clone(),
        }
    }
}

fn rate(passed: usize, trials: usize, unscored: usize) -> Option<f64> {
    (trials > unscored).then(|| passed as f64 / trials as f64)
}
