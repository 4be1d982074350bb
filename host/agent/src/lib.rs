//! A terminal agent under a sandboxed harness, and its trials on tasks.
//!
//! [`TrialRunner::run`] gives each [`TrialSpec`] a fresh environment, lets the agent work in it under
//! an [`AgentHarness`](roundpen_hooks::AgentHarness), and runs the task's tests.

mod agent;
mod attempt;
mod batch;
mod briefing;
mod engines;
mod error;
mod grading;
mod history;
mod prompts;
mod retry;
mod stand_in;
mod startup;
mod summary;
mod tools;
mod trajectory;
mod triage;
mod trial;

pub use agent::work;
pub use batch::{Batch, SetupFailure, Solver, TrialRunner, TrialSpec};
pub use briefing::{Briefing, McpServer};
pub use engines::check_engines;
pub use error::BatchError;
pub use prompts::hook_reference;
pub use stand_in::StandIn;
pub use summary::{Summary, TaskSummary, TrialSummary};
pub use tools::Shell;
pub use trajectory::{Observation, Speaker, Step, StepCall, StepResult, Trajectory};
pub use triage::{check_scorable, prepare_images};
pub use trial::{AgentLimits, Trial, TrialEnd};
