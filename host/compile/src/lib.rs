//! Turns untrusted source into components, and components into native code.
//!
//! Python is never run here: an interpreter in the sandbox makes bytecode of it.
//! rustc and Cranelift run in limited child processes. Results are cached by content.

mod bundle;
mod cache;
mod compiler;
mod language;
mod native;
mod process;
mod profiling;
mod python;
mod rust;
mod source;
mod standalone;
mod ulimit;
mod worker;

pub use cache::{Cache, CacheContents, CacheUsage, Cleared};
pub use compiler::{Compiler, Program, Role};
pub use language::Language;
pub use python::ready::try_python;
pub use python::{Packages, Script};
pub use rust::ready::{try_confinement, try_wasm_target};
pub use source::Source;
pub use standalone::{Labelled, Measurement, Provenance, Standalone, World};
pub use worker::Worker;
