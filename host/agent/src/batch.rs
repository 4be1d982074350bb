//! Runs trials in parallel, each once.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use roundpen_hooks::AgentHarness;
use roundpen_model::Model;
use roundpen_runtime::Fault;
use roundpen_runtime::pool::spread;
use roundpen_store::{Run, StoreError};
use roundpen_task::{Environments, Task, TaskError};

use crate::retry::retrying;
use crate::triage::Triage;
use crate::{AgentLimits, BatchError, StandIn, Trial, engines};

/// A trial to run.
#[derive(Clone, Debug)]
pub struct TrialSpec {
    /// Unique within a run, and a relative path without `#`. The trial's calls are keyed `KEY#1`
    /// and so on, and its trajectory is `trajectories/KEY.json`.
    pub key: String,
    /// The task.
    pub task: Task,
}

impl TrialSpec {
    /// Each task once for each repeat, keyed `{prefix}{task}/{repeat}`.
    pub fn all(prefix: &str, tasks: &[Task], repeats: impl IntoIterator<Item = u32>) -> Vec<Self> {
        let spec = |task: &Task, repeat| {
            let name = task.name().replace('%', "%25").replace('#', "%23");
            Self { key: format!("{prefix}{name}/{repeat}"), task: task.clone() }
        };
        repeats.into_iter().flat_map(|n| tasks.iter().map(move |task| spec(task, n))).collect()
    }
}

/// Who works on a task.
#[derive(Clone, Copy)]
pub enum Solver<'a> {
    /// A model under a harness.
    Agent(&'a AgentHarness, &'a Model),
    /// A harness with no model. A task should not pass this way.
    StandIn(&'a AgentHarness, StandIn),
    /// The task's own solution, which should pass.
    Oracle,
    /// Nobody. A task should not pass this way.
    Nop,
}

/// How to run trials.
#[derive(Clone, Copy)]
pub struct TrialRunner<'a> {
    /// Who works on the tasks.
    pub solver: Solver<'a>,
    /// Where.
    pub environments: &'a Environments,
    /// What the agent may use.
    pub limits: AgentLimits,
    /// How many trials run at once, up to [`Self::MAX_PARALLEL`]. Default 4.
    pub parallel: usize,
    /// Keeps trials, calls and trajectories. A trial that it has is run again only if its task
    /// has changed.
    pub run: Option<&'a Run>,
    /// Whether the run keeps each trial's artifacts, in `artifacts/KEY`. Default false.
    pub keep_artifacts: bool,
    /// Whether the trials of a task that cannot be set up or scored go to [`Batch::broken`].
    /// By default the first is an error, and the second is not looked for.
    pub skip_broken: bool,
}

/// What came of a batch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// In the order given, without those after a fault and those in `broken`.
    pub trials: Vec<Trial>,
    /// What the harness did wrong, which ended the batch early.
    pub fault: Option<Fault>,
    /// See [`TrialRunner::skip_broken`].
    pub broken: Vec<SetupFailure>,
}

/// A trial that was not run, because its task cannot be set up or scored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupFailure {
    /// The task's name.
    pub task: String,
    /// What is wrong with it.
    pub error: String,
}

impl<'a> TrialRunner<'a> {
    /// Every sandbox has room for this many instances of middleware.
    pub const MAX_PARALLEL: usize = 128;

    /// With the defaults, and no run.
    pub fn new(solver: Solver<'a>, environments: &'a Environments) -> Self {
        let limits = AgentLimits::default();
        let (keep_artifacts, skip_broken) = (false, false);
        Self { solver, environments, limits, parallel: 4, run: None, keep_artifacts, skip_broken }
    }

    /// Runs each trial in a fresh environment. `progress` hears of every trial, recorded ones too.
    pub fn run(
        &self,
        specs: &[TrialSpec],
        progress: &(dyn Fn(&Trial) + Sync),
    ) -> Result<Batch, BatchError> {
        let tasks = || specs.iter().map(|spec| &spec.task);
        let triage =
            Triage::new(self.environments, tasks(), matches!(self.solver, Solver::Agent(..)));
        let progress = |trial: &Trial| {
            triage.note(trial);
            progress(trial);
        };
        let (mut done, mut waiting) = (Vec::new(), Vec::new());
        for (index, spec) in specs.iter().enumerate() {
            match self.recorded(spec)?.inspect(progress) {
                Some(trial) => done.push((index, Ok(trial))),
                None => waiting.push((index, spec)),
            }
        }
        let is_fault =
            |result: &Result<Trial, _>| result.as_ref().is_ok_and(|it| it.fault().is_some());
        if done.iter().any(|(_, result)| is_fault(result)) {
            waiting.clear();
        }
        if let Some(run) = self.run.filter(|_| !waiting.is_empty()) {
            engines::check_engines(run, self.environments, tasks())?;
        }
        let threads = self.parallel.clamp(1, Self::MAX_PARALLEL).min(waiting.len());
        // After an error, running trials finish and are kept. After a fault they are abandoned.
        let abandoned = AtomicBool::new(false);
        let work = |(index, spec)| {
            let result = self.finish(spec, &triage, &abandoned).inspect(progress);
            abandoned.fetch_or(is_fault(&result), Relaxed);
            (index, result)
        };
        done.extend(spread(waiting.into_iter(), threads, None, work, |(_, result)| {
            is_fault(result) || result.as_ref().is_err_and(|it| self.skip_reason(it).is_none())
        }));
        done.sort_by_key(|(index, _)| *index);

        let fault = done.iter().find_map(|(_, result)| result.as_ref().ok()?.fault().cloned());
        let mut batch = Batch { fault, ..Batch::default() };
        for (index, result) in done {
            match result {
                Ok(trial) => batch.trials.push(trial),
                Err(ref error) if let Some(why) = self.skip_reason(error) => {
                    batch.broken.push(SetupFailure {
                        task: specs[index].task.name().into(),
                        error: why.into(),
                    });
                }
                Err(_) if batch.fault.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(batch)
    }

    /// The run's trial for this spec, if it has one.
    pub fn recorded(&self, spec: &TrialSpec) -> Result<Option<Trial>, StoreError> {
        let trial = self.run.map(|run| run.get::<Trial>(&spec.key, 0)).transpose()?.flatten();
        Ok(trial.filter(|trial| trial.task_digest == spec.task.digest()))
    }

    fn finish(
        &self,
        spec: &TrialSpec,
        triage: &Triage<'_>,
        abandoned: &AtomicBool,
    ) -> Result<Trial, BatchError> {
        if self.skip_broken {
            triage.admit(&spec.task)?;
        }
        let is_lost = |error: &_| matches!(error, BatchError::Task(it) if it.is_retryable());
        let trial = retrying(is_lost, || self.attempt(spec, abandoned))?;
        if let Some(run) = self.run {
            let atif = serde_json::to_string_pretty(&trial.trajectory).expect("it is plain data");
            run.write_file(Path::new(&format!("trajectories/{}.json", spec.key)), &atif)?;
            engines::record(run, self.environments, &spec.task)?;
            run.put(&spec.key, 0, &trial)?;
        }
        Ok(trial)
    }

    /// What is wrong with the task, if the batch goes on after this error.
    fn skip_reason<'e>(&self, error: &'e BatchError) -> Option<&'e str> {
        match error {
            BatchError::Task(TaskError::Broken(why) | TaskError::NoReward(why)) => {
                self.skip_broken.then_some(why)
            }
            _ => None,
        }
    }
}
