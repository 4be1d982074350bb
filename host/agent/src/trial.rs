//! One attempt at one task.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use roundpen_hooks::AgentHarness;
use roundpen_model::{Model, Usage};
use roundpen_runtime::Fault;
use roundpen_store::Record;
use roundpen_task::{Environment, Task, TaskError};
use serde::{Deserialize, Serialize};

use crate::agent::Rollout;
use crate::{BatchError, Speaker, Trajectory, TrialSpec, Trials};

/// Who works on a task.
#[derive(Clone, Copy)]
pub enum Solver<'a> {
    /// A model under a harness.
    Agent(&'a AgentHarness, &'a Model),
    /// The task's own solution, which should pass.
    Oracle,
    /// Nobody. A task should not pass this way.
    Nop,
}

/// What the agent may use in one trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentLimits {
    /// The model's replies, those to subagents included. Default 100.
    pub turns: u32,
    /// Time in tools; waiting for the model does not count. By default the task's own limit.
    pub time: Option<Duration>,
    /// Time for one tool call, unless the model asks for another. Default 3 minutes.
    pub command_time: Duration,
    /// The size of a request, at three bytes a token. Default 100,000.
    pub context_tokens: u32,
}

impl Default for AgentLimits {
    fn default() -> Self {
        Self {
            turns: 100,
            time: None,
            command_time: Duration::from_secs(180),
            context_tokens: 100_000,
        }
    }
}

/// Why the agent stopped working.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum End {
    /// It said that it was done.
    Done,
    /// It used all its turns.
    Turns,
    /// It used all its time.
    Time,
    /// Even a shortened conversation did not fit the context.
    Context,
    /// Middleware ended the run.
    Stopped {
        /// In the harness's words.
        reason: String,
    },
    /// Its commands left the environment unable to run more.
    Wrecked,
    /// The harness failed. The tests were not run.
    HarnessFault {
        /// What it did wrong.
        fault: Fault,
    },
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done => f.write_str("done"),
            Self::Turns => f.write_str("out of turns"),
            Self::Time => f.write_str("out of time"),
            Self::Context => f.write_str("out of context"),
            Self::Stopped { reason } if reason.is_empty() => f.write_str("stopped by middleware"),
            Self::Stopped { reason } => write!(f, "stopped by middleware ({reason})"),
            Self::Wrecked => f.write_str("wrecked its environment"),
            Self::HarnessFault { fault } => write!(f, "harness fault ({})", fault.kind),
        }
    }
}

/// A finished trial. A run keeps it with its key as the scope, and the number 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Its [`TrialSpec::key`].
    pub key: String,
    /// The task's name.
    pub task: String,
    /// The task's [`Task::digest`] at the time.
    pub task_digest: String,
    /// None after an `error` or a harness fault.
    pub reward: Option<f64>,
    /// Whether the reward is 1 or more.
    pub passed: bool,
    /// Why the tests gave no reward: the task is broken, or the agent broke it.
    pub error: Option<String>,
    /// Why the agent stopped working.
    pub end: End,
    /// The head and tail of what the tests printed.
    pub verifier_output: String,
    /// Whether the tests ran out of time, which scores 0.
    pub verifier_timed_out: bool,
    /// The model calls in the trajectory, so `calls` is the number of turns.
    pub usage: Usage,
    /// Real time, from the environment's start to the verdict.
    pub seconds: f64,
    /// What was said and done.
    pub trajectory: Trajectory,
}

impl Record for Trial {
    const KIND: &'static str = "trial";
}

impl Trial {
    /// What the harness did wrong, if that ended the trial.
    pub fn fault(&self) -> Option<&Fault> {
        if let End::HarnessFault { fault } = &self.end { Some(fault) } else { None }
    }

    pub(crate) fn attempt(
        trials: &Trials<'_>,
        TrialSpec { key, task }: &TrialSpec,
        abandoned: &AtomicBool,
    ) -> Result<Self, BatchError> {
        let began = Instant::now();
        let environment = trials.environments.start(task)?;
        let (end, trajectory, usage) = match trials.solver {
            Solver::Agent(harness, model) => {
                let time = trials.limits.time.or(Some(task.agent_timeout()));
                let limits = AgentLimits { time, ..trials.limits };
                let rollout = Rollout { harness, model, limits, key, run: trials.run, abandoned };
                let (end, trajectory, usage) = rollout.work(&environment, task.instruction())?;
                (end?, trajectory, usage)
            }
            Solver::Oracle => without_model(key, task, Some(&environment))?,
            Solver::Nop => without_model(key, task, None)?,
        };
        let (verdict, error) = match end {
            End::HarnessFault { .. } => (None, None),
            _ => match environment.verify() {
                Ok(verdict) => (Some(verdict), None),
                Err(TaskError::NoReward(why)) => (None, Some(why)),
                Err(error) => return Err(error.into()),
            },
        };
        Ok(Self {
            key: key.clone(),
            task: task.name().into(),
            task_digest: task.digest().into(),
            reward: verdict.as_ref().map(|it| it.reward),
            passed: verdict.as_ref().is_some_and(|it| it.passed()),
            verifier_timed_out: verdict.as_ref().is_some_and(|it| it.timed_out),
            verifier_output: verdict.map(|it| it.output).unwrap_or_default(),
            seconds: began.elapsed().as_secs_f64(),
            error,
            end,
            usage,
            trajectory,
        })
    }
}

/// Runs the task's solution, if given somewhere to run it.
fn without_model(
    key: &str,
    task: &Task,
    environment: Option<&Environment>,
) -> Result<(End, Trajectory, Usage), TaskError> {
    let output = environment.map(Environment::run_solution).transpose()?;
    let mut trajectory =
        Trajectory::new(key, if output.is_some() { "oracle" } else { "nop" }, None, &[]);
    trajectory.say(Speaker::User, task.instruction());
    if let Some(output) = &output {
        let report = format!("solve.sh ended with status {}.\n{}", output.status, output.text);
        trajectory.say(Speaker::Agent, &report);
    }
    trajectory.total(Usage::default());
    let end = if output.is_some_and(|it| it.timed_out) { End::Time } else { End::Done };
    Ok((end, trajectory, Usage::default()))
}
