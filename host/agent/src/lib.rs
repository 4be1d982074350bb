//! A terminal agent under a sandboxed harness, and its trials on tasks.
//!
//! [`AgentHarness::load`] runs a harness's `build_*` hooks. [`Trials::run`] then gives each
//! [`Job`] a fresh environment, lets the agent work in it, and runs the task's tests.

mod agent;
mod asker;
mod batch;
mod context;
mod conversation;
mod engines;
mod error;
mod harness;
mod history;
mod hook;
mod prompts;
mod shell;
mod summary;
mod surfaces;
mod tools;
mod trajectory;
mod trial;

pub use batch::{Batch, Broken, Job, Trials};
pub use engines::check_engines;
pub use error::BatchError;
pub use harness::AgentHarness;
pub use hook::Hook;
pub use shell::Shell;
pub use summary::{Summary, TaskSummary, TrialSummary};
pub use surfaces::{RuntimeControlPolicy, Skill, Subagent, Surfaces};
pub use trajectory::{Observation, Speaker, Step, StepCall, StepResult, Trajectory};
pub use trial::{AgentLimits, End, Solver, Trial};
