//! Where the agent's commands run, which may be in another runner's environment.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use roundpen_hooks::AgentHarness;
use roundpen_model::Model;
use roundpen_task::{Environment, Output, TaskError};

use crate::agent::Rollout;
use crate::{AgentLimits, BatchError, End, Trajectory};

/// Runs the agent's commands. Every tool is made of them.
pub trait Shell {
    /// As [`Environment::exec`].
    fn exec(
        &self,
        command: &str,
        stdin: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output, TaskError>;
}

impl Shell for Environment {
    fn exec(
        &self,
        command: &str,
        stdin: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output, TaskError> {
        Environment::exec(self, command, stdin, timeout, limit)
    }
}

/// Lets a model work on an instruction in a shell of yours, and runs no tests.
///
/// `key` is as a [`TrialSpec`](crate::TrialSpec)'s. An inner error is one that cut the trajectory short.
pub fn work(
    harness: &AgentHarness,
    model: &Model,
    shell: &dyn Shell,
    limits: &AgentLimits,
    key: &str,
    instruction: &str,
) -> Result<(Result<End, BatchError>, Trajectory), BatchError> {
    let abandoned = &AtomicBool::new(false);
    let rollout = Rollout { harness, model, limits: *limits, key, run: None, abandoned };
    let (end, trajectory, _) = rollout.work(shell, instruction)?;
    Ok((end, trajectory))
}
