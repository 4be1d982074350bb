//! Cuts jobs into parts for other machines, and puts their results together.

use std::path::PathBuf;

use anyhow::Context;
use pyo3::prelude::*;
use roundpen_api::EvalOptions;
use roundpen_arena::{Plan, Shard};
use roundpen_play::{HarnessSpec, folder_of};
use roundpen_store::Run;

use crate::errors::raise;
use crate::jobs::synth_options;
use crate::json;
use crate::request::Request;

fn plan(request: Request) -> PyResult<Plan> {
    request.read::<EvalOptions>()?.0.plan().map_err(raise)
}

/// The start and end of an evaluation's rollouts.
#[pyfunction]
pub fn rollouts(request: Request) -> PyResult<(u64, u64)> {
    let rollouts = plan(request)?.rollouts();
    Ok((rollouts.start, rollouts.end))
}

/// None if the shards repeat a game, and are to be played again with openings.
#[pyfunction]
pub fn merge(py: Python<'_>, request: Request, shards: Vec<String>) -> PyResult<Option<String>> {
    let plan = plan(request)?;
    let merged = py.detach(|| {
        let shards = shards.iter().map(|text| serde_json::from_str(text));
        let shards: Vec<Shard> = shards.collect::<Result<_, _>>()?;
        let report = (!Shard::need_openings(&shards)).then(|| Shard::merge(shards, &plan));
        anyhow::Ok(report.transpose()?.as_ref().map(json))
    });
    merged.map_err(raise)
}

/// Each game of a search: its name, its family's folder, and where its harness goes in the run.
#[pyfunction]
pub fn families(request: Request, out: PathBuf) -> PyResult<Vec<(String, String, PathBuf)>> {
    let (options, caller) = synth_options(request)?;
    let config = options.config(&caller.games, &out).map_err(raise)?;
    let place = |name: &String| {
        let family = folder_of(roundpen_synth::family(name));
        (name.clone(), family, out.join(config.harness_file(&folder_of(name))))
    };
    Ok(config.games.iter().map(|game| place(&game.name)).collect())
}

/// The file itself, or for a run's folder its harness for this game.
#[pyfunction]
pub fn harness_file(path: PathBuf, game: &str) -> PyResult<PathBuf> {
    HarnessSpec::from(path).file(Some(game)).map_err(raise)
}

#[pyfunction]
pub fn copy_run(py: Python<'_>, run: PathBuf, file: PathBuf) -> PyResult<()> {
    py.detach(|| Run::read(&run)?.copy_to(&file)).map_err(raise)
}

/// Writes a file atomically. A link in its place is replaced, and not followed.
#[pyfunction]
pub fn replace_file(py: Python<'_>, file: PathBuf, content: &[u8]) -> PyResult<()> {
    let written = py.detach(|| {
        file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        roundpen_store::replace_file(&file, content)
    });
    written.with_context(|| format!("cannot write {}", file.display())).map_err(raise)
}
