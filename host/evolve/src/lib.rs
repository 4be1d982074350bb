//! Self-Harness: a terminal agent improves the harness that it runs under.
//!
//! Each round of [`evolve`] labels the agent's failures on the held-in tasks, asks the same model
//! for edits, and keeps those that pass the [`Gate`]. [`AuditTrail::read`] gives a run's audit trail.

mod bench;
mod edit;
mod evidence;
mod evolve;
mod fields;
mod gate;
mod lists;
mod merge;
mod mining;
mod outcome;
mod plan;
#[cfg(test)]
mod properties;
mod proposal;
mod records;
mod report;
mod screen;
mod split;
mod trace;
mod validation;
mod version;

pub use evidence::{Addressable, Cluster, Diagnosis, Signature, Status};
pub use evolve::evolve;
pub use gate::{Comparison, Gate, Outcomes, Passes, Shortfall, Stage, Verdict};
pub use outcome::{EvolveError, Outcome, Progress, Stop};
pub use plan::{Estimate, EvolveConfig};
pub use records::{Audit, Candidate, Decision, Ground, Round, START, Score, Setup, Test};
pub use report::{AuditTrail, RoundReport};
pub use split::{Split, SplitPlan, Table};
