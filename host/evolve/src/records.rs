//! The audit trail. Runs store these types as JSON.

use roundpen_agent::Trial;
use roundpen_runtime::Language;
use roundpen_store::{Run, StoreError, records};
use serde::{Deserialize, Serialize};

use crate::{Cluster, Comparison, Gate, Shortfall, Split};

/// The id of the harness that a run starts from, which is round 0's one candidate.
pub const START: &str = "start";

/// The settings that are needed to read a run's results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The agent, labeller and proposer.
    pub model: String,
    /// That of every harness in the run.
    pub language: Language,
    /// Whether it keeps to the published method.
    pub paper: bool,
    /// How many trials decide.
    pub gate: Gate,
    /// The tasks.
    pub split: Split,
}

/// What a proposer said of its edit. A field that it left out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    /// The edit in a sentence.
    pub summary: String,
    /// The failure pattern that it is aimed at.
    pub targeted_failure: String,
    /// The surface that it claims to change.
    pub surface: String,
    /// What the agent should do differently.
    pub expected_effect: String,
    /// What could get worse.
    pub regression_risks: String,
}

/// What became of a candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// Its round is not over.
    #[default]
    Pending,
    /// It became the harness.
    Promoted,
    /// It passed the gate, and is part of the merge that became the harness.
    Merged,
    /// It passed the gate, and gave way to a better one.
    Superseded,
    /// See its [`RejectionReason`].
    Rejected,
}

/// Why a candidate was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RejectionReason {
    /// The reply held no edit that could be read.
    Unusable,
    /// The proposer saw nothing that an edit could help.
    Declined,
    /// It does not load, or a hook failed in a trial.
    Fault,
    /// The agent would get the same as before.
    NoChange,
    /// It touches more than one surface.
    SeveralSurfaces,
    /// It has middleware or commands, and the paper has none.
    NotInPaper,
    /// It has start-up commands or tools, and the user has not allowed them.
    NotAllowed,
    /// Its commands pass a task by themselves.
    PassesWithoutAgent,
    /// The run has tried it before.
    Duplicate,
    /// A merge that passed fewer trials than one of its edits alone.
    WorseThanItsPart,
    /// The gate's own.
    #[serde(untagged)]
    Gate(Shortfall),
}

/// One proposal or merge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// Such as `r1-p2`, `r1-p2-again` or `r1-merged`.
    pub id: String,
    /// The harness that it changes.
    pub parent: Option<String>,
    /// The edits in it, if it is a merge.
    pub merges: Vec<String>,
    /// Those that it changes, as the host found them.
    pub surfaces: Vec<String>,
    /// What its proposer said.
    pub audit: Option<Audit>,
    /// What became of it.
    pub decision: Decision,
    /// Why, if it was rejected.
    pub ground: Option<RejectionReason>,
    /// Why, in words. It may tell of held-out tasks, so no prompt has it.
    pub reason: String,
    /// As much of the reason as later proposers may know.
    pub feedback: String,
    /// Its results under the paper's rule, if it came to trials.
    pub validation: Option<Comparison>,
    /// Its results on fresh repeats, if it came to them.
    pub confirmation: Option<Comparison>,
    /// The whole file, if the reply held code.
    pub source: Option<String>,
    /// A unified diff from the parent's file.
    pub diff: String,
    /// A hash of what the agent gets under it, if it was fit for trials.
    pub fingerprint: Option<String>,
    /// The same for its one edited surface.
    pub edit_fingerprint: Option<String>,
}

/// Passes out of trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Trials that passed.
    pub passes: u32,
    /// All trials.
    pub trials: u32,
    /// Those whose tests left no reward. The agent may be the cause, so they did not pass.
    pub unscored: u32,
}

/// One round, from the end of its mining.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// Counts from 1.
    pub number: u32,
    /// The harness that it began with.
    pub parent: String,
    /// The build of Python that ran that harness.
    pub interpreter: Option<String>,
    /// That harness's score, in trials made for this round.
    pub held_in: Score,
    /// The same on the held-out tasks.
    pub held_out: Score,
    /// The held-in failures.
    pub clusters: Vec<Cluster>,
    /// The harness that it ended with, once it has.
    pub result: Option<String>,
}

/// One harness's score on the test split.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestScore {
    /// The candidate's id.
    pub harness: String,
    /// Its score.
    #[serde(flatten)]
    pub score: Score,
}

records!(Setup = "setup", Round = "round", Candidate = "candidate", TestScore = "test");

impl Candidate {
    /// `reason` becomes the proposers' feedback too, so it must tell nothing of a held-out task.
    pub(crate) fn reject(&mut self, ground: RejectionReason, reason: impl Into<String>) {
        (self.decision, self.ground) = (Decision::Rejected, Some(ground));
        self.reason = reason.into();
        self.feedback = self.reason.clone();
    }

    /// The change in passes, over all its trials.
    pub(crate) fn gain(&self) -> i64 {
        self.validation.iter().chain(&self.confirmation).map(Comparison::gain).sum()
    }

    pub(crate) fn of_round(run: &Run, round: u32) -> Result<Vec<Self>, StoreError> {
        Ok(run.all(&scope(round))?.into_iter().map(|(_, candidate)| candidate).collect())
    }
}

pub(crate) fn scope(round: u32) -> String {
    format!("r{round}")
}

impl Score {
    pub(crate) fn of(trials: &[Trial]) -> Self {
        let count = |which: fn(&&Trial) -> bool| trials.iter().filter(which).count() as u32;
        let (passes, unscored) = (count(|it| it.passed), count(|it| it.error.is_some()));
        Self { passes, trials: trials.len() as u32, unscored }
    }
}
