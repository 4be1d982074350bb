//! `synth` and `play`.

use std::ffi::OsString;

use pyo3::prelude::*;
use roundpen::flags;
use roundpen_model::{Ledger, ModelError};
use roundpen_play::{PlayContext, RunError, Tournament};
use roundpen_store::open_model;
use roundpen_synth::Progress;

use crate::arguments::{invalid, json, parse};
use crate::errors::Raise;
use crate::game::{PythonGame, register};
use crate::installation::Installation;
use crate::job::Job;
use crate::model;
use crate::player::Given;

#[pyfunction]
pub fn is_set(game: &str) -> bool {
    roundpen_arena::named_set(game).is_some()
}

#[pyfunction]
pub fn synthesize(
    py: Python<'_>,
    installation: &Installation,
    flags: Vec<OsString>,
    natives: Vec<PythonGame>,
    callable: Option<Given>,
    opponent: Option<Given>,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let args: flags::Synth = parse(flags)?;
    let mut search = args.job().map_err(Raise::host)?;
    search.validate().map_err(invalid)?;
    let executor = register(installation.executor(args.limits.stack())?, natives);
    Job::run(py, move |job| {
        let (settings, ledger) = (args.models.settings(), args.models.ledger());
        // Or each call would be counted twice.
        let inner_ledger = Ledger::new(ledger.budget());
        let model = match callable {
            Some(given) => model::of_callable(&given, job, &settings, &inner_ledger),
            None => open_model(&args.model, &settings, &inner_ledger)?,
        };
        let model = model::interruptible(model, job, &settings, &ledger);
        let mut context = PlayContext::new(&executor, settings, ledger, search.plan.limits);
        if let (Some(given), Some(player)) = (opponent, &mut search.opponent) {
            given.seat(player, &mut context, job);
        }
        let report = |step: Progress<'_>| {
            if let (Some(progress), Progress::Judged { game, origin, score, best, complaint }) =
                (&progress, step)
            {
                let step = serde_json::json!({
                    "game": game, "origin": origin, "score": score, "best": best,
                    "complaint": complaint,
                });
                // An exception has ended the job by now.
                let _ = job.call_back(|py| progress.call1(py, (json(&step),)).map(drop));
            }
        };
        Ok(json(&roundpen_synth::synthesize(&context, &model, &search, &report)?))
    })
}

#[pyfunction]
pub fn play(
    py: Python<'_>,
    installation: &Installation,
    flags: Vec<OsString>,
    natives: Vec<PythonGame>,
    callables: Vec<Option<Given>>,
) -> PyResult<String> {
    let mut args: flags::Play = parse(flags)?;
    let executor = register(installation.executor(args.limits.stack())?, natives);
    Job::run(py, move |job| {
        let (settings, ledger) = (args.model.settings(), args.model.ledger());
        let context = PlayContext::new(&executor, settings, ledger, args.limits.limits());
        let mut context = PlayContext { retries: args.move_retries, ..context };
        for (given, player) in callables.iter().zip(&mut args.player) {
            given.iter().for_each(|given| given.seat(player, &mut context, job));
        }
        let mut tournament =
            Tournament::open(&context, &args.games(), &args.player, args.series())?;
        if let Some(folder) = &args.out {
            tournament.record_in(folder, args.run_settings())?;
        }
        let mut results = Vec::new();
        for contest in &tournament.matchups {
            let (result, stop) = contest.play(args.details, &|| {})?;
            results.push(result);
            match stop {
                None => {}
                Some(RunError::Model(ModelError::Spent(_))) => break,
                Some(cause) => return Err(cause.into()),
            }
        }
        Ok(json(&results))
    })
}
