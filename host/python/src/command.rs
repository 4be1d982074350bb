//! The entry points of the `roundpen` command and of its worker.

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;

use pyo3::prelude::*;
use roundpen_arena::Worker;

use crate::installation::Installation;
use crate::libraries::PythonLibraries;

#[pyfunction]
pub fn run_command(py: Python<'_>, installation: &Installation, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| {
        roundpen::main(arguments, Ok(installation.worker.clone()), Some(Arc::new(PythonLibraries)))
    });
    // Python does not flush Rust's buffer at exit. An error only means that the reader has left.
    let _ = std::io::stdout().flush();
    status
}

#[pyfunction]
pub fn work(arguments: Vec<OsString>) {
    Worker::work_if_asked(&arguments);
}
