//! `report` and `show`.

use std::path::PathBuf;

use bytesize::ByteSize;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use roundpen_report::{Html, RunReport};

use crate::json;
use crate::supervisor::Supervisor;

/// Returns the file's size, its pages, and the pages that did not fit.
#[pyfunction]
pub fn report(
    py: Python<'_>,
    run: PathBuf,
    file: PathBuf,
    max_size: Option<&str>,
) -> PyResult<(usize, usize, usize)> {
    let room = max_size.map_or(Ok(ByteSize(Html::ROOM)), str::parse);
    let room = room.map_err(|why| PyValueError::new_err(format!("invalid max_size: {why}")))?;
    Supervisor::run(py, move |supervisor| {
        let html = RunReport::open(&run)?.html(room.as_u64())?;
        supervisor.interrupt.check()?;
        html.write(&file)?;
        Ok((html.text.len(), html.pages, html.left_out))
    })
}

#[pyfunction]
pub fn show(py: Python<'_>, run: PathBuf, part: String) -> PyResult<String> {
    Supervisor::run(py, move |_| Ok(json(&RunReport::open(&run)?.view(&part)?)))
}
