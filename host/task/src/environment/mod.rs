//! One trial's environment, whichever engine confines it.

pub(crate) mod channel;
mod leftovers;
mod set_up;
mod transfer;
mod upload;
mod users;
mod verdict;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use channel::MAX_INPUT;
use channel::{Channel, Context};
pub(crate) use set_up::{Base, ImageConfig};
pub use verdict::Verdict;

use crate::error::Result;
use crate::process::Processes;
use crate::task::Content;
use crate::{Output, Task, TaskError};

/// How much is kept of what a solution, the tests or a set-up step prints.
const SCRIPT_OUTPUT: usize = 16 << 10;
/// The time limit of our own short commands.
const ROOT_TIMEOUT: Duration = Duration::from_secs(120);

/// A running copy of a task. Dropping it ends its processes and removes its files.
pub struct Environment {
    task: Task,
    processes: Arc<Processes>,
    channel: Mutex<Channel>,
    agent: Context,
    verifier: Context,
    /// One for each collect hook.
    hooks: Vec<Context>,
    image_has_tests: bool,
}

impl Environment {
    /// Runs a command as the agent, in a new bash (else sh) in the task's working folder.
    ///
    /// It returns when that shell ends; background processes run on, and their output is dropped.
    /// `limit` is how many bytes of output to keep. Calls on one environment take turns.
    pub fn exec(
        &self,
        command: &str,
        stdin: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output> {
        self.run(&self.agent, command, stdin, timeout, limit)
    }

    /// Copies the task's solution to /solution and runs it in the agent's place.
    pub fn run_solution(&self) -> Result<Output> {
        let in_task = |error: TaskError| error.in_task(self.task.name());
        let Content { config, solution, .. } = &*self.task.0;
        if !self.task.has_solution() {
            return Err(in_task(TaskError::Broken("solution/solve.sh is missing".into())));
        }
        let mut context = self.agent.clone();
        context.variables.push("DEBIAN_FRONTEND=noninteractive".into());
        context.variables.extend(config.solution_variables.resolve().map_err(in_task)?);
        self.upload("/solution", solution.entries(), "", "chmod +x solve.sh")?;
        self.run(&context, "/solution/solve.sh", &[], config.agent.timeout, SCRIPT_OUTPUT)
    }

    fn run(
        &self,
        context: &Context,
        command: &str,
        input: &[u8],
        timeout: Duration,
        limit: usize,
    ) -> Result<Output> {
        let output = self.channel.lock().unwrap().run(context, command, input, timeout, limit);
        self.processes.check_running()?;
        output.map_err(|error| error.in_task(self.task.name()))
    }

    /// Runs a command of our own as root, and gives what it printed.
    fn run_as_root(&self, purpose: &str, command: &str, input: &[u8]) -> Result<String> {
        let root = Context { folder: "/".into(), ..Context::default() };
        let output = self.run(&root, command, input, ROOT_TIMEOUT, 1 << 20)?;
        if !output.succeeded() {
            return Err(TaskError::NoReward(format!("cannot {purpose}: {}", output.summary())));
        }
        Ok(output.text)
    }
}
