//! Runs the trials that the gate asks for, and records its verdicts.

use roundpen_agent::{BatchError, Solver, Trial, TrialSpec};
use roundpen_runtime::Fault;

use crate::evolver::{Entry, Evolver};
use crate::version::Version;
use crate::{Candidate, GateDecision, Outcomes, RejectionReason, Shortfall, Stage};

/// Why the gate came to no verdict.
enum NoVerdict {
    /// With the task that the candidate's hook failed on.
    Fault(Fault, String),
    Error(BatchError),
}

impl Evolver<'_> {
    /// A harness's trials in one stage of a round, the held-in ones first.
    pub fn stage<'v>(
        &'v self,
        round: u32,
        stage: Stage,
        version: &'v Version,
    ) -> Vec<(Solver<'v>, TrialSpec)> {
        let (name, repeats) = match stage {
            Stage::Validation => ("validation", self.config.gate.repeats),
            Stage::Confirmation => ("confirmation", self.config.gate.confirmations),
        };
        let specs = |tasks| self.specs(&format!("r{round}/{name}"), version, tasks, repeats);
        [specs(&self.config.split.held_in), specs(&self.config.split.held_out)].concat()
    }

    /// The held-in trials, and the others.
    pub fn by_split(&self, trials: Vec<Trial>) -> (Vec<Trial>, Vec<Trial>) {
        trials.into_iter().partition(|trial| self.held_in.contains(&*trial.task))
    }

    /// Takes the version from each entry that does not pass the gate.
    pub fn validate(
        &self,
        round: u32,
        parent: &Version,
        entries: &mut [Entry],
    ) -> Result<(), BatchError> {
        self.reject_agentless(round, parent, entries)?;
        self.try_code(round, parent, entries)?;
        // All candidates' trials run together, so that no thread waits for one's slowest trial.
        let versions = entries.iter().filter_map(|entry| entry.version.as_ref());
        let specs = versions.flat_map(|version| self.stage(round, Stage::Validation, version));
        self.trials(&format!("Round {round}: validating"), &specs.collect::<Vec<_>>())?;
        for Entry { candidate, version } in entries {
            let Some(edited) = version else { continue };
            match self.config.gate.judge(|stage, _| self.outcomes(round, stage, [parent, edited])) {
                Ok(verdict) => record(candidate, &verdict),
                Err(NoVerdict::Fault(fault, task)) => self.record_fault(candidate, &fault, &task),
                Err(NoVerdict::Error(error)) => return Err(error),
            }
            version.take_if(|_| candidate.ground.is_some());
        }
        Ok(())
    }

    /// Runs one trial of each new middleware or tool first, since most faults show at once.
    fn try_code(
        &self,
        round: u32,
        parent: &Version,
        entries: &mut [Entry],
    ) -> Result<(), BatchError> {
        let is_new = |version: &Version| !version.has_code_of(parent);
        let mut entries: Vec<_> =
            entries.iter_mut().filter(|it| it.version.as_ref().is_some_and(is_new)).collect();
        let first_spec = |version| self.stage(round, Stage::Validation, version).swap_remove(0);
        let specs: Vec<_> = entries.iter().flat_map(|it| &it.version).map(first_spec).collect();
        let trials = self.trials(&format!("Round {round}: trying new code"), &specs)?;
        for (entry, trial) in entries.iter_mut().zip(trials) {
            if let Some(fault) = trial.fault() {
                self.record_fault(&mut entry.candidate, fault, &trial.task);
                entry.version = None;
            }
        }
        Ok(())
    }

    fn outcomes(
        &self,
        round: u32,
        stage: Stage,
        versions: [&Version; 2],
    ) -> Result<[Outcomes; 2], NoVerdict> {
        // The trials alternate, so that a provider's bad hour affects both harnesses.
        let [before, after] = versions.map(|version| self.stage(round, stage, version));
        let specs: Vec<_> = before.into_iter().zip(after).flat_map(<[_; 2]>::from).collect();
        let what = format!("Round {round}: confirming {}", versions[1].id);
        let trials = self.trials(&what, &specs).map_err(NoVerdict::Error)?;
        // A flaw that the parent shows too costs passes, but is not the edit's doing.
        let inherited = versions[1].has_code_of(versions[0])
            && trials.iter().step_by(2).any(|trial| trial.fault().is_some());
        let mut outcomes = [Outcomes::default(), Outcomes::default()];
        for (trial, side) in trials.iter().zip([0, 1].into_iter().cycle()) {
            if let Some(fault) = trial.fault().filter(|_| side == 1 && !inherited) {
                return Err(NoVerdict::Fault(fault.clone(), trial.task.clone()));
            }
            let Outcomes { held_in, held_out } = &mut outcomes[side];
            let split = if self.held_in.contains(&*trial.task) { held_in } else { held_out };
            split.push(trial.passed);
        }
        Ok(outcomes)
    }

    pub fn record_fault(&self, candidate: &mut Candidate, fault: &Fault, task: &str) {
        candidate.reject(RejectionReason::Fault, format!("its code failed on {task}: {fault}"));
        if !self.held_in.contains(task) {
            candidate.feedback = "its code failed on a task that you cannot see".into();
        }
    }
}

fn record(candidate: &mut Candidate, verdict: &GateDecision) {
    match verdict.shortfall {
        Some(shortfall) => candidate.reject(RejectionReason::Gate(shortfall), verdict.reason()),
        None => candidate.reason = verdict.reason(),
    }
    candidate.validation = Some(verdict.validation);
    candidate.confirmation = verdict.confirmation;
    let conclusion = match verdict.shortfall {
        None => "it passed the gate",
        Some(Shortfall::HeldInFell) => "it did harm",
        Some(Shortfall::HeldOutFell) => "it did harm on the tasks that you cannot see",
        Some(Shortfall::NoGain) => "it did not help",
        Some(Shortfall::Unconfirmed) => "its gain was too small to tell from chance",
    };
    let change = verdict.validation.held_in.change();
    candidate.feedback = format!("{conclusion}; passes on the tasks above changed by {change:+}");
}
