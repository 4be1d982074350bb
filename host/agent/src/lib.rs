//! A terminal agent under a sandboxed harness, and its trials on tasks.
//!
//! [`AgentHarness::load`](roundpen_hooks::AgentHarness::load) runs a harness's `build_*` hooks. [`Trials::run`] then gives each
//! [`TrialSpec`] a fresh environment, lets the agent work in it, and runs the task's tests.

mod agent;
mod batch;
mod engines;
mod error;
mod history;
mod prompts;
mod shell;
mod summary;
mod tools;
mod trajectory;
mod trial;

pub use batch::{Batch, SetupFailure, TrialSpec, Trials};
pub use engines::check_engines;
pub use error::BatchError;
pub use prompts::hook_reference;
pub use shell::{Shell, work};
pub use summary::{Summary, TaskSummary, TrialSummary};
pub use trajectory::{Observation, Speaker, Step, StepCall, StepResult, Trajectory};
pub use trial::{AgentLimits, End, Solver, Trial};
