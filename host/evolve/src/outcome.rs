//! What a run tells its caller, as it goes and at its end.

use roundpen_agent::BatchError;
use roundpen_runtime::Fault;
use serde::Serialize;

use crate::{AuditTrail, Candidate};

/// Why a run could not be done. What it had finished is kept.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvolveError {
    /// The harness to start from is broken.
    #[error("the harness to start from does not load: {0}")]
    Start(Fault),
    /// The options are wrong, or something failed that trials depend on too.
    #[error(transparent)]
    Work(BatchError),
}

impl<E: Into<BatchError>> From<E> for EvolveError {
    fn from(error: E) -> Self {
        Self::Work(error.into())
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
    pub report: AuditTrail,
}

impl Outcome {
    /// Whether the harness was improved, or had no need to be.
    pub fn held(&self) -> bool {
        self.report.lineage.len() > 1 || self.stop == Stop::NothingFailed
    }
}
