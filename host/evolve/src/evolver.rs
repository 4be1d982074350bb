//! Trials and model calls, each made once and then read from the run.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::path::Path;

use roundpen_agent::{BatchError, Solver, Trial, TrialRunner, TrialSpec};
use roundpen_model::{Conversation, Model, Reply, Request};
use roundpen_runtime::Compiler;
use roundpen_runtime::pool::try_spread;
use roundpen_store::Run;
use roundpen_task::{Environments, Task};

use crate::config::Method;
use crate::records::scope;
use crate::version::Version;
use crate::{Candidate, EvolveConfig, Progress};

/// The most that a prompt quotes of one trial.
const TRACE_BYTES: usize = 24 << 10;
const LEAST_TRACE_BYTES: usize = 1 << 10;

/// What the steps of a run share.
pub(crate) struct Evolver<'a> {
    pub config: &'a EvolveConfig,
    pub method: Method,
    pub tasks: HashMap<&'a str, &'a Task>,
    pub held_in: HashSet<&'a str>,
    pub run: &'a Run,
    pub model: &'a Model,
    pub compiler: &'a Compiler,
    pub environments: &'a Environments,
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

/// A candidate, with its loaded harness until it is rejected.
pub(crate) struct Entry {
    pub candidate: Candidate,
    pub version: Option<Version>,
}

impl Evolver<'_> {
    /// The agent's trials under a harness, keyed `{stage}/{harness}/{task}/{repeat}`.
    pub fn specs<'v>(
        &'v self,
        stage: &str,
        version: &'v Version,
        tasks: &[String],
        repeats: u32,
    ) -> Vec<(Solver<'v>, TrialSpec)> {
        let solver = Solver::Agent(&version.harness, self.model);
        self.specs_of(solver, &format!("{stage}/{}/", version.id), tasks, repeats)
    }

    /// Any solver's trials, keyed `{prefix}{task}/{repeat}`.
    pub fn specs_of<'v>(
        &self,
        solver: Solver<'v>,
        prefix: &str,
        tasks: &[String],
        repeats: u32,
    ) -> Vec<(Solver<'v>, TrialSpec)> {
        let tasks: Vec<_> = tasks.iter().map(|name| self.tasks[&**name].clone()).collect();
        let specs = TrialSpec::all(prefix, &tasks, 1..=repeats);
        specs.into_iter().map(|spec| (solver, spec)).collect()
    }

    /// Runs the trials that are not recorded, and returns all in the order given.
    ///
    /// Each is a batch of its own, so that a fault cuts no other short. Which calls a run makes
    /// would otherwise depend on timing, and it could not be replayed.
    pub fn trials(
        &self,
        what: &str,
        specs: &[(Solver<'_>, TrialSpec)],
    ) -> Result<Vec<Trial>, BatchError> {
        let recorded = specs.iter().map(|(solver, spec)| self.runner(*solver).recorded(spec));
        let recorded = recorded.collect::<Result<Vec<_>, _>>()?;
        let waiting = specs.iter().zip(&recorded).filter(|(_, trial)| trial.is_none());
        let waiting: Vec<_> = waiting.map(|(spec, _)| spec).collect();
        if !waiting.is_empty() {
            (self.progress)(Progress::Began { what, count: waiting.len(), unit: "trial" });
        }
        let threads = self.config.parallel.min(TrialRunner::MAX_PARALLEL);
        let batches = try_spread(&waiting, threads, |(solver, spec)| {
            let advance = |_: &Trial| (self.progress)(Progress::Advanced);
            self.runner(*solver).run(std::slice::from_ref(spec), &advance)
        })?;
        let mut fresh = batches.into_iter().flat_map(|batch| batch.trials);
        let all = recorded.into_iter().map(|trial| trial.or_else(|| fresh.next()));
        Ok(all.map(|trial| trial.expect("a batch of one has its trial")).collect())
    }

    fn runner<'v>(&'v self, solver: Solver<'v>) -> TrialRunner<'v> {
        let trials = TrialRunner::new(solver, self.environments);
        TrialRunner { limits: self.config.agent_limits, run: Some(self.run), ..trials }
    }

    /// `request` is told how many bytes it may quote of a trial, and is given fewer until it fits.
    pub fn ask(&self, request: impl Fn(usize) -> Request) -> Result<Reply, BatchError> {
        Conversation::new(self.model, Some(self.run)).ask(self.trace_sizes().map(request))
    }

    /// How much a prompt quotes of a trial: at first, and after each refusal as too long.
    pub fn trace_sizes(&self) -> impl Iterator<Item = usize> {
        let most = TRACE_BYTES.min(self.config.agent_limits.context_tokens as usize);
        successors(Some(most), |&it| (it > LEAST_TRACE_BYTES).then_some(it / 3))
    }

    /// Records a round's candidates as they stand, and writes their files.
    pub fn keep(&self, round: u32, entries: &[Entry]) -> Result<(), BatchError> {
        for (number, Entry { candidate, .. }) in (0..).zip(entries) {
            if let Some(source) = &candidate.source {
                let name =
                    format!("candidates/{}.{}", candidate.id, self.config.language.extension());
                self.run.write_file(Path::new(&name), source)?;
            }
            self.run.put(&scope(round), number, candidate)?;
        }
        Ok(())
    }
}
