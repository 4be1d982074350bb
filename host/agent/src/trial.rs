//! A trial's limits and its result.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use roundpen_model::Usage;
use roundpen_runtime::Fault;
use roundpen_store::records;
use roundpen_task::Scoring;
use serde::{Deserialize, Serialize};

use crate::Trajectory;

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
pub enum TrialEnd {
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

impl fmt::Display for TrialEnd {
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
    /// Its [`TrialSpec::key`](crate::TrialSpec::key).
    pub key: String,
    /// The task's name.
    pub task: String,
    /// The task's [digest](roundpen_task::Task::digest) at the time.
    pub task_digest: String,
    /// None after an `error` or a harness fault.
    pub reward: Option<f64>,
    /// Every number that the tests wrote, by key.
    #[serde(default)]
    pub rewards: BTreeMap<String, f64>,
    /// The least reward that would pass.
    #[serde(default = "usual_pass_at")]
    pub pass_at: f64,
    /// Whether the tests wrote a reward of `pass_at` or more.
    pub passed: bool,
    /// Why the tests gave no reward: the task is broken, or the agent broke it.
    pub error: Option<String>,
    /// What went wrong without costing the reward, such as a collect hook.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Why the agent stopped working.
    pub end: TrialEnd,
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

records!(Trial = "trial");

fn usual_pass_at() -> f64 {
    Scoring::default().pass_at
}

impl Trial {
    /// What the harness did wrong, if that ended the trial.
    pub fn fault(&self) -> Option<&Fault> {
        if let TrialEnd::HarnessFault { fault } = &self.end { Some(fault) } else { None }
    }
}
