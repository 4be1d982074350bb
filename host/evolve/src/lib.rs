//! Self-Harness: a terminal agent improves the harness that it runs under.
//!
//! Each round of [`evolve`] labels the agent's failures on the held-in tasks, asks the same model
//! for edits, and keeps those that pass the [`Gate`]. [`AuditTrail::read`] gives a run's audit trail.

mod archive;
mod audit_trail;
mod config;
mod dialogue;
mod edit;
mod error;
mod evidence;
mod evolve;
mod evolver;
mod fields;
mod gate;
mod lists;
mod merge;
mod mining;
mod no_agent;
mod outcome;
#[cfg(test)]
mod properties;
mod proposal;
mod records;
mod screen;
mod split;
mod trace;
mod validation;
mod version;

pub use audit_trail::{AuditTrail, RoundReport};
pub use config::{Estimate, EvolveConfig};
pub use error::EvolveError;
pub use evidence::{Addressable, Cluster, Diagnosis, Signature, Status};
pub use evolve::evolve;
pub use gate::{Comparison, Gate, GateDecision, Outcomes, Passes, Shortfall, Stage};
pub use no_agent::NO_AGENT_STAGES;
pub use outcome::{EvolveEnd, EvolveResult, Progress};
pub use records::{
    Audit, Candidate, Decision, RejectionReason, Round, START, Score, Setup, TestScore,
};
pub use split::{Split, SplitPlan, SplitTable};
