//! Turns a source into one component that other hosts can run, and tells what a file is.
//!
//! Whatever is learnt by running a source is learnt in the sandbox.

mod build;
mod guess;
mod inspect;

pub use build::{Built, Opponent, build};
pub use inspect::{Inspection, Subject, inspect, wit_of};
pub use roundpen_compile::{Measurement, Provenance, World};
