//! Finds the tasks on which a trial would be wasted, with no call of a model.

use std::collections::HashMap;
use std::sync::Mutex;

use roundpen_task::{Environments, Task, TaskError};

use crate::Trial;
use crate::grading::Grade;
use crate::retry::retrying;

/// Builds or pulls the images of a task and of its separate verifier.
pub fn prepare_images(environments: &Environments, task: &Task) -> Result<(), TaskError> {
    task.and_verifier().try_for_each(|part| {
        retrying(TaskError::is_retryable, || environments.prepare(part)).map(drop)
    })
}

/// Fails if the task cannot be set up, or if its tests give no reward with nothing done nor after
/// its solution. A failure of the engine is no fault here: it is left to the trials.
pub fn check_scorable(environments: &Environments, task: &Task) -> Result<(), TaskError> {
    let why_unscored = |is_solved: bool| {
        let environment = environments.start(task)?;
        is_solved.then(|| environment.run_solution()).transpose()?;
        Grade::of(environments, task, environment, false).map(|grade| grade.error)
    };
    let (found, cases) = match why_unscored(false) {
        Ok(Some(_)) if can_be_solved(task) => (why_unscored(true), "or after its solution"),
        found => (found, "and it has no solution to try"),
    };
    match found {
        Ok(Some(why)) => Err(TaskError::Broken(format!(
            "task {}: it cannot be scored. There is no reward with nothing done, {cases}: {why}",
            task.name()
        ))),
        Err(error) if !error.is_retryable() => Err(error),
        _ => Ok(()),
    }
}

fn can_be_solved(task: &Task) -> bool {
    task.has_solution() && task.check_variables(true).is_ok()
}

/// What a batch has learnt of its tasks so far.
pub(crate) struct Triage<'a> {
    environments: &'a Environments,
    /// Whether trials cost model calls.
    are_paid: bool,
    tasks: HashMap<&'a str, Mutex<History>>,
}

#[derive(Default)]
struct History {
    /// None until it is first needed.
    admission: Option<Result<(), TaskError>>,
    unscored: u32,
    is_scorable: bool,
}

impl<'a> Triage<'a> {
    pub fn new(
        environments: &'a Environments,
        tasks: impl Iterator<Item = &'a Task>,
        are_paid: bool,
    ) -> Self {
        let tasks = tasks.map(|task| (task.name(), Mutex::default())).collect();
        Self { environments, are_paid, tasks }
    }

    pub fn note(&self, trial: &Trial) {
        let Some(history) = self.tasks.get(&*trial.task) else { return };
        let mut history = history.lock().unwrap();
        history.unscored += u32::from(trial.error.is_some());
        history.is_scorable |= trial.reward.is_some();
    }

    /// Whether to run another trial of the task. The task's other trials wait for the answer.
    pub fn admit(&self, task: &Task) -> Result<(), TaskError> {
        let mut history = self.tasks[task.name()].lock().unwrap();
        history.admission.get_or_insert_with(|| self.prepare(task)).clone()?;
        // Some tests write a reward only on success. With no solution to show that, the agent gets
        // a second trial.
        let patience = if can_be_solved(task) { 1 } else { 2 };
        if self.are_paid && !history.is_scorable && history.unscored >= patience {
            history.admission.insert(check_scorable(self.environments, task)).clone()?;
            history.is_scorable = true;
        }
        Ok(())
    }

    fn prepare(&self, task: &Task) -> Result<(), TaskError> {
        match prepare_images(self.environments, task) {
            // An image that cannot be had concerns this task alone, so the batch goes on.
            Err(TaskError::Engine(why)) => return Err(TaskError::Broken(why)),
            other => other?,
        }
        // A trial would find a broken verifier only after its agent was paid for.
        let verifier = task.separate_verifier().filter(|_| self.are_paid);
        let fault = verifier.and_then(|it| self.environments.start(it).err());
        fault.filter(|error| !error.is_retryable()).map_or(Ok(()), Err)
    }
}
