//! Where the agent's commands run, which may be in another runner's environment.

use std::time::Duration;

use roundpen_task::{Environment, Output, TaskError};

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
