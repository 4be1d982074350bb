//! `roundpen._native`, which `roundpen/_native.pyi` describes.
//!
//! Keywords become the options of `roundpen-api`, and results leave as the command's JSON.

mod agent;
mod arrays;
mod callable;
mod cluster;
mod command;
mod errors;
mod evaluator;
mod game;
mod harness;
mod installation;
mod jobs;
mod libraries;
mod model;
mod request;
mod runs;
mod supervisor;
mod terminal;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        agent::Agent,
        arrays::array_json,
        cluster::{copy_run, families, harness_file, merge, replace_file, rollouts},
        command::{run_command, work},
        evaluator::Evaluator,
        harness::Loaded,
        installation::{Installation, imports_numpy},
        jobs::{is_set, play, synthesize},
        runs::{report, show},
        terminal::solve,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results have only strings for keys")
}
