//! `roundpen._native`, which `roundpen/_native.pyi` describes.
//!
//! Options arrive as the command's flags, and results leave as its JSON.

mod agent;
mod arguments;
mod cluster;
mod commands;
mod errors;
mod evaluator;
mod game;
mod harness;
mod installation;
mod job;
mod model;
mod player;
mod runs;
mod terminal;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<agent::Agent>()?;
    module.add_class::<evaluator::Evaluator>()?;
    module.add_class::<harness::Loaded>()?;
    module.add_class::<installation::Installation>()?;
    module.add_function(wrap_pyfunction!(cluster::cache_folder, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::copy_run, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::families, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::merge, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::replace_file, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::rollouts, module)?)?;
    module.add_function(wrap_pyfunction!(runs::report, module)?)?;
    module.add_function(wrap_pyfunction!(runs::show, module)?)?;
    module.add_function(wrap_pyfunction!(terminal::solve, module)?)?;
    module.add_function(wrap_pyfunction!(commands::is_set, module)?)?;
    module.add_function(wrap_pyfunction!(commands::play, module)?)?;
    module.add_function(wrap_pyfunction!(commands::synthesize, module)?)?;
    module.add_function(wrap_pyfunction!(installation::work, module)?)
}
