//! What a run tells its caller, as it goes and at its end.

use serde::Serialize;

use crate::{AuditTrail, Candidate};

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
pub enum EvolveEnd {
    /// It did all its rounds.
    Rounds,
    /// No held-in trial failed, which leaves nothing to learn from.
    NothingFailed,
    /// A budget is spent. With a larger one it goes on.
    Budget(String),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EvolveResult {
    /// Why.
    #[serde(flatten)]
    pub stop: EvolveEnd,
    /// The audit trail.
    #[serde(flatten)]
    pub report: AuditTrail,
}

impl EvolveResult {
    /// Whether the harness was improved, or had no need to be.
    pub fn held(&self) -> bool {
        self.report.lineage.len() > 1 || self.stop == EvolveEnd::NothingFailed
    }
}
