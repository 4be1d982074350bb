//! `eval`, `synth` and `play`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Command};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use roundpen::flags;
use roundpen_arena::{
    Blame, Error, Executor, Fault, Game, HostError, Language, Plan, Report, Share, Source,
    evaluate_share,
};
use roundpen_model::{Ledger, ModelError};
use roundpen_store::open_model;
use roundpen_synth::{PlayerSpec, Progress, SynthError, Tournament, Venue};
use serde::Serialize;

use crate::errors::Raise;
use crate::game::{PythonGame, register};
use crate::installation::Installation;
use crate::job::{self, Job};
use crate::model;

pub fn parse<T: Args>(flags: Vec<OsString>) -> PyResult<T> {
    let matches =
        T::augment_args(Command::new("").no_binary_name(true)).try_get_matches_from(flags);
    matches.and_then(|it| T::from_arg_matches(&it)).map_err(|error| {
        // The paragraphs after the first are about the command's usage.
        let text = error.to_string();
        let complaint = text.split("\n\n").next().unwrap_or_default();
        PyValueError::new_err(complaint.trim_start_matches("error: ").to_owned())
    })
}

/// A file, or a file's name and content.
#[derive(FromPyObject)]
pub enum Code {
    Text(PathBuf, PyBackedBytes),
    File(PathBuf),
}

impl Code {
    pub fn source(self) -> Result<Source, Raise> {
        match self {
            Self::File(path) => Ok(Source::read(path)?),
            Self::Text(name, bytes) => {
                let language = Language::of(&name).ok_or_else(|| {
                    Raise::host(format!("{} does not end in .py, .rs or .wasm", name.display()))
                })?;
                Ok(Source::new(name.to_string_lossy(), language, &*bytes))
            }
        }
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results have only strings for keys")
}

pub fn invalid(error: HostError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// A game and a plan, for any number of harnesses.
#[pyclass(frozen)]
pub struct Evaluator(Arc<(Executor, Result<Game, Fault>, Plan)>);

#[pymethods]
impl Evaluator {
    #[new]
    fn new(
        py: Python<'_>,
        installation: &Installation,
        flags: Vec<OsString>,
        natives: Vec<PythonGame>,
    ) -> PyResult<Self> {
        let args: flags::Eval = parse(flags)?;
        let mut plan = args.plan();
        plan.validate().map_err(invalid)?;
        model::check_reachable(args.opponent.iter().filter_map(PlayerSpec::model))?;
        let executor = register(installation.executor(args.limits.stack())?, natives);
        Job::run(py, move |_| {
            let game = match executor.game(&args.settings.spec(&args.game)) {
                Ok(game) => Ok(game),
                Err(Error::Guest(fault)) => Err(fault),
                Err(Error::Host(error)) => return Err(error.into()),
            };
            if let (Some(opponent), Ok(game)) = (&args.opponent, &game) {
                game.require_opponents()?;
                let (settings, ledger) = (args.model.settings(), args.model.ledger());
                let venue = Venue::new(&executor, settings, ledger, plan.limits);
                plan.opponent = Some(Arc::new(opponent.open(&venue, game, "opponent")?));
            }
            Ok(Self(Arc::new((executor, game, plan))))
        })
    }

    fn evaluate(&self, py: Python<'_>, code: Code) -> PyResult<String> {
        let (setting, source) = (self.0.clone(), code.source()?);
        Job::run(py, move |_| {
            let (executor, game, plan) = &*setting;
            Ok(json(&match game {
                Ok(game) => executor.evaluate(&source, game, plan)?,
                Err(fault) => Report::of_fault(fault.clone(), Blame::Game, plan),
            }))
        })
    }

    /// Plays the rollouts from `start` up to `end`, for `merge`.
    fn share(&self, py: Python<'_>, code: Code, start: u64, end: u64) -> PyResult<String> {
        let (setting, source) = (self.0.clone(), code.source()?);
        Job::run(py, move |_| {
            let (executor, game, plan) = &*setting;
            Ok(json(&match game.as_ref().map(|game| (game, executor.harness(&source))) {
                Ok((game, Ok(it))) => evaluate_share(&it, game, plan, start..end, &|_| {})?,
                Ok((_, Err(Error::Guest(fault)))) => Share::of_fault(fault, Blame::Harness),
                Ok((_, Err(Error::Host(error)))) => return Err(error.into()),
                Err(fault) => Share::of_fault(fault.clone(), Blame::Game),
            }))
        })
    }
}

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
    callable: Option<(String, Py<PyAny>)>,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let args: flags::Synth = parse(flags)?;
    let search = args.job().map_err(Raise::host)?;
    search.validate().map_err(invalid)?;
    let rival = search.opponent.iter().filter_map(PlayerSpec::model);
    model::check_reachable(rival.chain(callable.is_none().then_some(&args.model)))?;
    let executor = register(installation.executor(args.limits.stack())?, natives);
    Job::run(py, move |job| {
        let (settings, ledger) = (args.models.settings(), args.models.ledger());
        // Or each call would be counted twice.
        let inner_ledger = Ledger::new(ledger.budget());
        let model = match callable {
            Some((name, it)) => model::of_callable(&name, it, job, &settings, &inner_ledger),
            None => open_model(&args.model, &settings, &inner_ledger)?,
        };
        let model = model::interruptible(model, job, &settings, &ledger);
        let venue = Venue::new(&executor, settings, ledger, search.plan.limits);
        let report = |step: Progress<'_>| {
            if let (Some(progress), Progress::Judged { game, origin, score, best, complaint }) =
                (&progress, step)
            {
                let step = serde_json::json!({
                    "game": game, "origin": origin, "score": score, "best": best,
                    "complaint": complaint,
                });
                if let Ok(Err(error)) =
                    job::attach(|py| progress.call1(py, (json(&step),)).map(drop))
                {
                    job.fail(error);
                }
            }
        };
        Ok(json(&roundpen_synth::synthesize(&venue, &model, &search, &report)?))
    })
}

#[pyfunction]
pub fn play(
    py: Python<'_>,
    installation: &Installation,
    flags: Vec<OsString>,
    natives: Vec<PythonGame>,
) -> PyResult<String> {
    let args: flags::Play = parse(flags)?;
    model::check_reachable(args.player.iter().filter_map(PlayerSpec::model))?;
    let executor = register(installation.executor(args.limits.stack())?, natives);
    Job::run(py, move |_| {
        let (settings, ledger) = (args.model.settings(), args.model.ledger());
        let venue = Venue::new(&executor, settings, ledger, args.limits.limits());
        let venue = Venue { retries: args.move_retries, ..venue };
        let mut tournament = Tournament::open(&venue, &args.games(), &args.player, args.series())?;
        if let Some(folder) = &args.out {
            tournament.record_in(folder, args.run_settings())?;
        }
        let mut results = Vec::new();
        for contest in &tournament.contests {
            let (result, stop) = contest.play(args.details, &|| {})?;
            results.push(result);
            match stop {
                None => {}
                Some(SynthError::Model(ModelError::Spent(_))) => break,
                Some(cause) => return Err(cause.into()),
            }
        }
        Ok(json(&results))
    })
}
