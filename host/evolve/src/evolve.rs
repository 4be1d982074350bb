//! The rounds of a run.
//!
//! A finished round is read from the run. An unfinished one is simply done again: its trials and
//! calls have the same keys each time, so those that were recorded cost nothing.

use std::path::Path;

use roundpen_agent::{BatchError, check_engines};
use roundpen_model::{Model, ModelError};
use roundpen_runtime::{Compiler, HostError, catch_fault};
use roundpen_store::Run;
use roundpen_task::{Environments, TaskError};

use crate::evolver::{Entry, Evolver};
use crate::proposal::ProposerView;
use crate::version::{Version, file_name};
use crate::{
    AuditTrail, Candidate, Decision, EvolveConfig, EvolveEnd, EvolveError, EvolveResult, Progress,
    Round, RoundReport, START, Score, Setup, Stage, TestScore,
};

impl EvolveConfig {
    /// Loads the harness to start from, as a run would.
    pub fn check_start(&self, compiler: &Compiler) -> Result<(), EvolveError> {
        self.start(compiler).map(drop)
    }

    fn start(&self, compiler: &Compiler) -> Result<Version, EvolveError> {
        let source =
            self.from.as_deref().unwrap_or(self.language.template(roundpen_runtime::Role::Agent));
        // The source gets the line ends of a reply, so that a diff shows an edit and nothing else.
        let source = format!("{}\n", source.replace("\r\n", "\n").trim_end());
        let start = catch_fault(Version::load(compiler, self, START, &source))?;
        let start = start.map_err(EvolveError::Start)?;
        if !self.method().allows_middleware && !start.harness.middleware().is_empty() {
            return Err(HostError::new("--paper rules out the middleware that --from has").into());
        }
        let commands = start.harness.commands();
        if self.paper && !commands.is_empty() {
            return Err(HostError::new("--paper rules out the commands that --from has").into());
        }
        commands.require_consent("--from", self.allows_commands)?;
        Ok(start)
    }
}

/// Starts or resumes the run in [`EvolveConfig::out`], and keeps its best harness there.
pub fn evolve(
    config: &EvolveConfig,
    model: &Model,
    compiler: &Compiler,
    environments: &Environments,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<EvolveResult, EvolveError> {
    config.validate()?;
    let start = config.start(compiler)?;
    let run = &Run::start(&config.out, "evolve", &config.settings(model))?;
    check_engines(run, environments, &config.tasks)?;
    run.resume(&[model])?;
    let (method, tasks) = (config.method(), config.by_name());
    let held_in = config.split.held_in.iter().map(String::as_str).collect();
    let evolver =
        Evolver { config, method, tasks, held_in, run, model, compiler, environments, progress };
    evolver.open(start)?;
    let stop = match evolver.rounds().and_then(|stop| evolver.test().map(|()| stop)) {
        Err(BatchError::Model(ModelError::Spent(why))) => EvolveEnd::Budget(why),
        stop => stop?,
    };
    Ok(EvolveResult { stop, report: AuditTrail::read(run)? })
}

impl Evolver<'_> {
    fn open(&self, start: Version) -> Result<(), BatchError> {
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
        let &EvolveConfig { language, paper, gate, ref split, .. } = self.config;
        let setup =
            Setup { model: self.model.name().into(), language, paper, gate, split: split.clone() };
        Ok(self.run.put("", 0, &setup)?)
    }

    fn rounds(&self) -> Result<EvolveEnd, BatchError> {
        let mut past = AuditTrail::read(self.run)?;
        past.rounds.retain(|it| it.round.result.is_some());
        let file = file_name(self.config.language);
        loop {
            let is_known = |text: &str| {
                past.candidates()
                    .flat_map(|it| &it.source)
                    .any(|source| source.trim() == text.trim())
            };
            self.run.keep_edits(Path::new(&file), is_known)?;
            let best = self.version(past.best())?;
            self.run.write_file(Path::new(&file), &best.source)?;
            match past.rounds.last().map(|it| &it.round) {
                Some(last) if last.clusters.is_empty() => return Ok(EvolveEnd::NothingFailed),
                Some(last) if last.number >= self.config.rounds => return Ok(EvolveEnd::Rounds),
                _ => past.push(self.round(past.rounds.len() as u32 + 1, &best, &past)?),
            }
        }
    }

    fn round(
        &self,
        number: u32,
        parent: &Version,
        past: &AuditTrail,
    ) -> Result<RoundReport, BatchError> {
        if number == 1 {
            self.refuse_agentless(parent)?;
        }
        // The trials that chose this harness overrate it, so each round measures it afresh.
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
            let mut entries = self.propose(&ProposerView {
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
        self.run.put("", number, &round)?;
        Ok(RoundReport { round, candidates: Candidate::of_round(self.run, number)? })
    }

    /// Scores the first and the last harness on the test split.
    fn test(&self) -> Result<(), BatchError> {
        let (report, EvolveConfig { split, gate, .. }) = (AuditTrail::read(self.run)?, self.config);
        if split.test.is_empty() {
            return Ok(());
        }
        for (place, candidate) in [(0, &report.start), (report.lineage.len() - 1, report.best())] {
            let version = self.version(candidate)?;
            let specs = self.specs("test", &version, &split.test, gate.repeats);
            let score = Score::of(&self.trials(&format!("Testing {}", version.id), &specs)?);
            self.run.put("", place as u32, &TestScore { harness: version.id, score })?;
        }
        Ok(())
    }

    fn version(&self, Candidate { id, source, .. }: &Candidate) -> Result<Version, HostError> {
        let loaded = Version::load(self.compiler, self.config, id, source.as_deref().unwrap_or(""));
        catch_fault(loaded)?
            .map_err(|fault| HostError::because(format!("{id} no longer loads"), fault))
    }
}
