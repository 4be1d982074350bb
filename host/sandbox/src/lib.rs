//! Runs untrusted WebAssembly components under limits. Knows no language and no game.
//!
//! There are three lifetimes: a [`Sandbox`] for the process, a [`Guest`] for each
//! compiled component, and an [`Instance`] for each running copy of one.
//!
//! A guest has no host files, network, environment or real clock. Whatever it
//! does wrong comes back as a [`Fault`].

pub mod binary;
mod diagnosis;
mod engine;
mod fault;
mod instance;
mod interrupt;
mod limits;
mod memory;
mod meter;
mod reexport;
mod sampling;
mod snapshot;
mod stack;
mod wasi;

pub use engine::{Backtrace, Guest, Layout, Sandbox, precompile};
pub use fault::{
    Error, Fault, FaultKind, HostError, OUTPUT_HEADING, catch_fault, clip, with_output,
};
pub use instance::{Instance, InstanceState};
pub use interrupt::Interrupt;
pub use limits::{FUEL_PER_SECOND, Limits};
pub use sampling::{Locator, Paused, Sampler};
pub use snapshot::Snapshot;
pub use wasi::OutputTail;
