//! A terminal agent under a sandboxed harness, and its trials on tasks.
//!
//! [`TrialRunner::run`] gives each [`TrialSpec`] a fresh environment, lets the agent work in it under
//! an [`AgentHarness`](roundpen_hooks::AgentHarness), and runs the task's tests.

mod agent;
mod attempt;
mod batch;
mod engines;
mod error;
mod history;
mod prompts;
mod summary;
mod tools;
mod trajectory;
mod trial;

pub use agent::work;
pub use batch::{Batch, SetupFailure, Solver, TrialRunner, TrialSpec};
pub use engines::check_engines;
pub use error::BatchError;
pub use prompts::hook_reference;
pub use summary::{Summary, TaskSummary, TrialSummary};
pub use tools::Shell;
pub use trajectory::{Observation, Speaker, Step, StepCall, StepResult, Trajectory};
pub use trial::{AgentLimits, Trial, TrialEnd};
