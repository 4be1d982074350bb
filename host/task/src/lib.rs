//! Terminal tasks in Harbor's format, and confined environments to try them in.
//!
//! [`Environments`] starts a fresh [`Environment`] for each trial of a [`Task`]. Calls block, and
//! all three can be shared between threads.

mod artifacts;
mod engine;
mod environment;
mod error;
mod output;
mod process;
mod task;

pub use artifacts::Artifacts;
pub use engine::{Engine, Environments};
pub use environment::{Environment, MAX_INPUT, Verdict};
pub use error::TaskError;
pub use output::Output;
pub use task::{LoadOptions, Refusal, Scoring, Task};
