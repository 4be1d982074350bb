//! Runs on disk, to resume, audit and replay.
//!
//! A run is a folder with one SQLite file. It holds the run's settings, every model call, and
//! whatever [`Record`]s the optimizer keeps. Each write is committed before it returns.

mod calls;
mod database;
mod error;
mod export;
mod folder;
mod keys;
mod records;
mod replay;
mod run;
mod seed_key;
mod settings;

pub use calls::{Call, Continues};
pub use error::StoreError;
pub use export::Exported;
pub use folder::replace_file;
pub use records::{Record, Transaction};
pub use replay::open_model;
pub use run::Run;
pub use seed_key::SeedKey;
