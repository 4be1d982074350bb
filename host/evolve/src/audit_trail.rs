//! A run's audit trail, as far as it has come.

use std::path::PathBuf;

use roundpen_agent::BatchError;
use roundpen_model::Usage;
use roundpen_runtime::HostError;
use roundpen_store::Run;
use serde::Serialize;

use crate::version::file_name;
use crate::{Candidate, Round, START, Setup, TestScore};

/// All that a run has recorded, but for its trials and calls.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AuditTrail {
    /// The file of the last harness in the lineage.
    pub harness: PathBuf,
    /// How the run is set up.
    #[serde(flatten)]
    pub setup: Setup,
    /// The harness that it began with.
    pub start: Candidate,
    /// The id of each harness that was in use, oldest first.
    pub lineage: Vec<String>,
    /// The last may be unfinished.
    pub rounds: Vec<RoundReport>,
    /// The first harness's score on the test split and then the last's, once they have been run.
    pub test: Vec<TestScore>,
    /// All its model calls.
    pub usage: Usage,
}

/// A round with its candidates.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoundReport {
    /// How it began and ended.
    #[serde(flatten)]
    pub round: Round,
    /// The proposals, then their second tries, then the merge.
    pub candidates: Vec<Candidate>,
}

impl AuditTrail {
    /// Reads a run of `roundpen evolve`, also while it goes on.
    pub fn read(run: &Run) -> Result<Self, BatchError> {
        let setup = run.get::<Setup>("", 0)?.zip(Candidate::of_round(run, 0)?.pop());
        let no_run = || HostError::new(format!("{} has evolved nothing", run.folder().display()));
        let (setup, start) = setup.ok_or_else(no_run)?;
        let (harness, usage) = (run.folder().join(file_name(setup.language)), run.spent("")?);
        let (lineage, rounds, test) = (vec![START.to_owned()], Vec::new(), Vec::new());
        let mut report = Self { harness, setup, start, lineage, rounds, test, usage };
        for (number, round) in run.all::<Round>("")? {
            report.push(RoundReport { round, candidates: Candidate::of_round(run, number)? });
        }
        let last = report.lineage.last();
        let is_an_end = |it: &TestScore| it.harness == START || Some(&it.harness) == last;
        report.test = run.all("")?.into_iter().map(|(_, test)| test).filter(is_an_end).collect();
        Ok(report)
    }

    pub(crate) fn push(&mut self, next: RoundReport) {
        let Round { result, parent, .. } = &next.round;
        self.lineage.extend(result.clone().filter(|result| result != parent));
        self.rounds.push(next);
    }

    /// The start, and then each round's.
    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        [&self.start].into_iter().chain(self.rounds.iter().flat_map(|round| &round.candidates))
    }

    /// The last of the lineage.
    pub fn best(&self) -> &Candidate {
        self.candidates().find(|it| Some(&it.id) == self.lineage.last()).unwrap_or(&self.start)
    }
}
