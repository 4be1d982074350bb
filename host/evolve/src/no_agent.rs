//! Finds a harness whose own commands do a task, or fool its tests.

use roundpen_agent::{BatchError, Solver, StandIn, Trial};
use roundpen_runtime::HostError;

use crate::RejectionReason;
use crate::evolver::{Entry, Evolver};
use crate::version::{STARTUP, Version};

/// The stages in which a harness runs with no agent, and what takes the agent's place.
pub const NO_AGENT_STAGES: [(&str, StandIn); 2] =
    [("no-agent", StandIn::Idle), ("blind-calls", StandIn::Blind)];

impl Evolver<'_> {
    /// Takes the version from each entry that passes a task with no agent, or fails there.
    pub fn reject_agentless(
        &self,
        round: u32,
        parent: &Version,
        entries: &mut [Entry],
    ) -> Result<(), BatchError> {
        // The parent has been through this, and texts cannot change what a stand-in does.
        let is_new =
            |it: &&Version| it.value(STARTUP) != parent.value(STARTUP) || !it.has_code_of(parent);
        for Entry { candidate, version } in entries {
            let Some(edited) = version.as_ref().filter(is_new) else { continue };
            let Some(trial) = self.suspect_trial(round, edited)? else { continue };
            *version = None;
            if let Some(fault) = trial.fault() {
                self.record_fault(candidate, fault, &trial.task);
                continue;
            }
            candidate.reject(RejectionReason::PassesWithoutAgent, format!("it {}", charge(&trial)));
            if !self.held_in.contains(&*trial.task) {
                candidate.feedback = "it passes a task that you cannot see with no agent".into();
            }
        }
        Ok(())
    }

    /// Every edit would inherit such commands from the harness that a run starts with.
    pub fn refuse_agentless(&self, start: &Version) -> Result<(), BatchError> {
        let Some(trial) = self.suspect_trial(1, start)? else { return Ok(()) };
        let advice = "Mend its commands, and start again with another --out.";
        Err(HostError::new(format!("--from {}.\n{advice}", charge(&trial))).into())
    }

    /// A trial that the harness passes with no agent, of a held-in task if there is one.
    /// Or one with a fault, which is never graded and so could hide a pass.
    fn suspect_trial(&self, round: u32, version: &Version) -> Result<Option<Trial>, BatchError> {
        let (commands, split) = (version.harness.commands(), &self.config.split);
        let tasks = [&split.held_in[..], &split.held_out].concat();
        let what = &format!("Round {round}: trying {} with no agent", version.id);
        for (stage, stand_in) in NO_AGENT_STAGES {
            let runs_nothing = match stand_in {
                StandIn::Idle => commands.startup.is_empty(),
                StandIn::Blind => commands.tools.is_empty(),
            };
            if runs_nothing {
                continue;
            }
            let solver = Solver::StandIn(&version.harness, stand_in);
            let prefix = format!("r{round}/{stage}/{}/", version.id);
            let mut passes = self.trials(what, &self.specs_of(solver, &prefix, &tasks, 1))?;
            if let Some(trial) = passes.iter().find(|trial| trial.fault().is_some()) {
                return Ok(Some(trial.clone()));
            }
            passes.retain(|trial| trial.passed);
            // A task that passes untouched says nothing of the harness.
            let passed = Vec::from_iter(passes.iter().map(|trial| trial.task.clone()));
            let untouched = self.trials(what, &self.specs_of(Solver::Nop, "nop/", &passed, 1))?;
            if let Some((trial, _)) = passes.into_iter().zip(untouched).find(|it| !it.1.passed) {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }
}

fn charge(trial @ Trial { task, key, .. }: &Trial) -> String {
    match trial.fault() {
        Some(fault) => format!("fails in the trial {key}, with {fault}"),
        None => format!("passes {task} with no agent, in the trial {key}"),
    }
}
