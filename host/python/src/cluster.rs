//! Cuts jobs into parts for other machines, and puts their results together.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use roundpen::flags;
use roundpen_arena::{Cache, Shard};
use roundpen_play::folder_of;
use roundpen_store::Run;

use crate::arguments::{invalid, json, parse};
use crate::errors::Raise;

/// The start and end of an evaluation's rollouts.
#[pyfunction]
pub fn rollouts(flags: Vec<OsString>) -> PyResult<(u64, u64)> {
    let plan = parse::<flags::Eval>(flags)?.plan();
    plan.validate().map_err(invalid)?;
    Ok((plan.rollouts().start, plan.rollouts().end))
}

/// None if the shares repeat a game, and are to be played again with openings.
#[pyfunction]
pub fn merge(
    py: Python<'_>,
    flags: Vec<OsString>,
    shares: Vec<String>,
) -> PyResult<Option<String>> {
    let plan = parse::<flags::Eval>(flags)?.plan();
    Ok(py.detach(|| {
        let shares = shares.iter().map(|text| serde_json::from_str(text));
        let shares: Vec<Shard> = shares.collect::<Result<_, _>>().map_err(Raise::host)?;
        if Shard::need_openings(&shares) {
            return Ok(None);
        }
        Ok::<_, Raise>(Some(json(&Shard::merge(shares, &plan)?)))
    })?)
}

/// Each game of a search: its name, its family's folder, and where its harness goes in the run.
#[pyfunction]
pub fn families(flags: Vec<OsString>) -> PyResult<Vec<(String, String, PathBuf)>> {
    let job = parse::<flags::Synth>(flags)?.job().map_err(Raise::host)?;
    job.validate().map_err(invalid)?;
    let place = |name: &String| {
        let family = folder_of(roundpen_synth::family(name));
        (name.clone(), family, job.harness_file(&folder_of(name)))
    };
    Ok(job.games.iter().map(|game| place(&game.name)).collect())
}

#[pyfunction]
pub fn cache_folder() -> PyResult<PathBuf> {
    Ok(Cache::for_user().map_err(Raise::from)?.root().into())
}

#[pyfunction]
pub fn copy_run(py: Python<'_>, run: PathBuf, file: PathBuf) -> PyResult<()> {
    Ok(py.detach(|| Run::read(&run)?.copy_to(&file)).map_err(Raise::host)?)
}

/// No reader sees half of it, and a link in its place is replaced and not followed.
#[pyfunction]
pub fn replace_file(py: Python<'_>, file: PathBuf, content: &[u8]) -> PyResult<()> {
    let written = py.detach(|| {
        file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        roundpen_store::replace_file(&file, content)
    });
    Ok(written.map_err(|error| Raise::host(format!("cannot write {}: {error}", file.display())))?)
}
