//! The rounds of a run.
//!
//! A finished round is read from the run. An unfinished one is simply done again: its trials and
//! calls have the same keys each time, so those that were recorded cost nothing.

use std::path::Path;

use roundpen_agent::{AgentHarness, BatchError};
use roundpen_arena::plumbing::try_spread;
use roundpen_arena::{Executor, Fault, HostError};
use roundpen_model::{Model, ModelError};
use roundpen_store::{Run, StoreError};
use roundpen_task::{Environments, TaskError};
use serde::Serialize;

use crate::bench::{Bench, Entry};
use crate::proposal::Brief;
use crate::version::{Loader, Version, file_name};
use crate::{Candidate, Decision, Plan, Report, Round, START, Score, Setup, Stage, Test};

/// Why a run could not be done. What it had finished is kept.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvolveError {
    /// The harness to start from is broken.
    #[error("the harness to start from does not load: {0}")]
    Start(Fault),
    /// The model cannot be used.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A task cannot be set up, or the engine kept failing.
    #[error(transparent)]
    Task(#[from] TaskError),
    /// The run cannot be read, written or resumed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The plan is wrong, or the sandbox failed.
    #[error(transparent)]
    Host(#[from] HostError),
}

impl From<BatchError> for EvolveError {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::Model(error) => error.into(),
            BatchError::Task(error) => error.into(),
            BatchError::Store(error) => error.into(),
            BatchError::Host(error) => error.into(),
        }
    }
}

/// What a run tells as it goes.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A step with `count` pieces of work begins.
    Began {
        /// Such as `Round 2: validating`.
        what: &'a str,
        /// How many pieces.
        count: usize,
        /// What one is, such as `trial`.
        unit: &'a str,
    },
    /// One piece is done.
    Advanced,
    /// A round's end has decided this candidate.
    Decided(&'a Candidate),
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "stop", content = "stop_reason")]
pub enum Stop {
    /// It did all its rounds.
    Rounds,
    /// No held-in trial failed, which leaves nothing to learn from.
    NothingFailed,
    /// A budget is spent. With a larger one it goes on.
    Budget(String),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// Why.
    #[serde(flatten)]
    pub stop: Stop,
    /// The audit trail.
    #[serde(flatten)]
    pub report: Report,
}

impl Outcome {
    /// Whether the harness was improved, or had no need to be.
    pub fn held(&self) -> bool {
        self.report.lineage.len() > 1 || self.stop == Stop::NothingFailed
    }
}

impl Plan {
    /// Loads the harness to start from, as a run would.
    pub fn check_start(&self, executor: &Executor) -> Result<(), EvolveError> {
        self.start(executor).map(drop)
    }

    fn loader<'a>(&self, executor: &'a Executor) -> Loader<'a> {
        Loader { executor, language: self.language, limits: self.limits }
    }

    fn start(&self, executor: &Executor) -> Result<Version, EvolveError> {
        let source = self.from.as_deref().unwrap_or(AgentHarness::first_source(self.language));
        // With the line ends of a reply, so that a diff shows an edit and nothing else.
        let source = format!("{}\n", source.replace("\r\n", "\n").trim_end());
        let start = self.loader(executor).load(START, &source)?.map_err(EvolveError::Start)?;
        if self.paper && !start.harness.middleware().is_empty() {
            return Err(HostError::new("--paper rules out the middleware that --from has").into());
        }
        Ok(start)
    }
}

/// Starts or resumes the run in [`Plan::out`], and keeps its best harness there.
pub fn evolve(
    plan: &Plan,
    model: &Model,
    executor: &Executor,
    environments: &Environments,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Outcome, EvolveError> {
    plan.validate()?;
    let start = plan.start(executor)?;
    // Before a run exists, since a task that has to be mended would change its settings.
    progress(Progress::Began { what: "Preparing", count: plan.tasks.len(), unit: "task" });
    let is_new = !Run::is_in(&plan.out);
    try_spread(&plan.tasks, plan.parallel, |task| {
        let prepared = match is_new {
            true => environments.start(task).map(drop),
            false => environments.prepare(task).map(drop),
        };
        progress(Progress::Advanced);
        // The trials try again what the engine lost.
        prepared.err().filter(|error| !error.is_retryable()).map_or(Ok(()), Err)
    })?;
    let run = &Run::start(&plan.out, "evolve", &plan.meaning(model))?;
    run.resume(&[model])?;
    let bench = Bench { plan, run, model, loader: plan.loader(executor), environments, progress };
    bench.open(start)?;
    let stop = match bench.rounds().and_then(|stop| bench.test().map(|()| stop)) {
        Err(EvolveError::Model(ModelError::Spent(why))) => Stop::Budget(why),
        stop => stop?,
    };
    Ok(Outcome { stop, report: Report::read(run)? })
}

impl Bench<'_> {
    fn open(&self, start: Version) -> Result<(), EvolveError> {
        if self.run.get::<Setup>("", 0)?.is_some() {
            return Ok(());
        }
        let candidate = Candidate {
            id: START.into(),
            decision: Decision::Promoted,
            fingerprint: Some(start.fingerprint()),
            source: Some(start.source),
            ..Candidate::default()
        };
        self.keep(0, &[Entry { candidate, version: None }])?;
        let &Plan { language, paper, gate, ref split, .. } = self.plan;
        let setup =
            Setup { model: self.model.name().into(), language, paper, gate, split: split.clone() };
        Ok(self.run.put("", 0, &setup)?)
    }

    fn rounds(&self) -> Result<Stop, EvolveError> {
        loop {
            let mut past = Report::read(self.run)?;
            past.rounds.retain(|it| it.round.result.is_some());
            let best = self.version(past.best())?;
            self.run.write_file(Path::new(&file_name(self.plan.language)), &best.source)?;
            match past.rounds.last().map(|it| &it.round) {
                Some(last) if last.clusters.is_empty() => return Ok(Stop::NothingFailed),
                Some(last) if last.number >= self.plan.rounds => return Ok(Stop::Rounds),
                _ => self.round(past.rounds.len() as u32 + 1, &best, &past)?,
            }
        }
    }

    fn round(&self, number: u32, parent: &Version, past: &Report) -> Result<(), EvolveError> {
        // The trials that chose this harness flatter it, so each round measures it afresh.
        let what = format!("Round {number}: measuring {}", parent.id);
        let trials = self.trials(&what, &self.stage(number, Stage::Validation, parent))?;
        if let Some(why) = trials.iter().map(|it| it.error.as_ref()).reduce(Option::and).flatten() {
            let advice = "Mend the tasks, and start again with another --out.";
            let why = format!("no trial has a reward: {}\n{advice}", why.trim_end());
            return Err(TaskError::NoReward(why).into());
        }
        let (held_in, held_out) = self.by_split(trials);
        let mut round = Round {
            number,
            parent: parent.id.clone(),
            interpreter: parent.harness.interpreter().map(Into::into),
            held_in: Score::of(&held_in),
            held_out: Score::of(&held_out),
            clusters: self.mine(number, &held_in, past)?,
            result: None,
        };
        self.run.put("", number, &round)?;
        let mut winner = None;
        if !round.clusters.is_empty() {
            let (clusters, earlier) = (&round.clusters, past.candidates().collect());
            let mut entries = self.propose(&Brief {
                round: number,
                parent,
                held_in: &held_in,
                clusters,
                earlier,
            })?;
            self.validate(number, parent, &mut entries)?;
            self.keep(number, &entries)?;
            winner = self.promote(number, parent, &mut entries)?;
            self.keep(number, &entries)?;
            entries.iter().for_each(|it| (self.progress)(Progress::Decided(&it.candidate)));
        }
        round.result = Some(winner.map_or(parent.id.clone(), |winner| winner.id));
        Ok(self.run.put("", number, &round)?)
    }

    /// Scores the first and the last harness on the test split.
    fn test(&self) -> Result<(), EvolveError> {
        let (report, Plan { split, gate, .. }) = (Report::read(self.run)?, self.plan);
        if split.test.is_empty() {
            return Ok(());
        }
        for (place, candidate) in [(0, &report.start), (report.lineage.len() - 1, report.best())] {
            let version = self.version(candidate)?;
            let jobs = self.jobs("test", &version, &split.test, gate.repeats);
            let score = Score::of(&self.trials(&format!("Testing {}", version.id), &jobs)?);
            self.run.put("", place as u32, &Test { harness: version.id, score })?;
        }
        Ok(())
    }

    fn version(&self, Candidate { id, source, .. }: &Candidate) -> Result<Version, HostError> {
        let loaded = self.loader.load(id, source.as_deref().unwrap_or_default())?;
        loaded.map_err(|fault| HostError::because(format!("{id} no longer loads"), fault))
    }
}
