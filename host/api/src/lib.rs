//! Each job's options, defaults, checks and set-up.
//!
//! An option is declared once, as a field. The command fills it from a flag, and the Python package
//! from a [keyword](from_keywords). What else the two do differently is a [`Frontend`].
#![allow(missing_docs, reason = "clap would show the comments of options as help")]

mod agent;
mod build;
mod check;
mod eval;
mod evolve;
mod frontend;
mod game;
mod keywords;
mod limits;
mod models;
mod play;
mod serve;
mod synth;
mod tasks;
mod trials;
mod values;

pub use agent::{AgentOptions, AgentRun};
pub use build::{BuildOptions, InspectOptions, Written};
pub use check::CheckOptions;
pub use eval::{EvalOptions, Evaluation};
pub use evolve::EvolveOptions;
pub use frontend::{Frontend, escape, executor, inert, note};
pub use game::GameOptions;
pub use keywords::from_keywords;
pub use limits::LimitOptions;
pub use play::{PlayOptions, Played};
pub use serve::ServeOptions;
pub use synth::{Search, SynthOptions};
pub use tasks::{Selection, Skipped};
pub use trials::TrialOptions;

/// An option has a value that no job can take. Python raises it as a `ValueError`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}
