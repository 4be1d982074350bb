//! `synthesize` and `play`.

use std::path::PathBuf;

use pyo3::prelude::*;
use roundpen_api::{Invalid, PlayOptions, SynthOptions};
use roundpen_model::{ModelError, ModelSpec};
use roundpen_play::RunError;
use roundpen_synth::SearchProgress;

use crate::callable::Callable;
use crate::errors::raise;
use crate::json;
use crate::request::{Caller, Request};

#[pyfunction]
pub fn is_set(game: &str) -> bool {
    roundpen_arena::named_set(game).is_some()
}

pub fn synth_options(request: Request) -> PyResult<(SynthOptions, Caller)> {
    let (mut options, mut caller) = request.read::<SynthOptions>()?;
    (options.opponents, options.from) =
        (std::mem::take(&mut caller.players), caller.harness.take());
    Ok((options, caller))
}

#[derive(FromPyObject)]
pub enum Writer {
    Named(String),
    Callable(Callable),
}

#[pyfunction]
pub fn synthesize(
    py: Python<'_>,
    request: Request,
    model: Writer,
    out: PathBuf,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let (options, mut caller) = synth_options(request)?;
    let model = match model {
        Writer::Named(text) => text.parse().map_err(|why| raise(Invalid(why)))?,
        Writer::Callable(it) => ModelSpec::Given(caller.writer.insert(it).name.clone()),
    };
    caller.run(py, move |caller| {
        let report = |step: SearchProgress<'_>| {
            if let (
                Some(progress),
                SearchProgress::Judged { game, origin, score, best, challenge, complaint },
            ) = (&progress, step)
            {
                let step = serde_json::json!({
                    "game": game, "origin": origin, "score": score, "best": best,
                    "challenge": challenge, "complaint": complaint,
                });
                // If it raises, the supervisor keeps the exception and ends the search.
                let _ =
                    caller.supervisor.call_back(|py| progress.call1(py, (json(&step),)).map(drop));
            }
        };
        Ok(json(&options.open(caller, &caller.games, &model, &out)?.run(caller, &report)?))
    })
}

#[pyfunction]
pub fn play(py: Python<'_>, request: Request) -> PyResult<String> {
    let (options, caller) = request.read::<PlayOptions>()?;
    caller.run(py, move |caller| {
        let played =
            options.play(caller, &caller.games, &caller.players, |_, _| || {}, |_| Ok(()))?;
        match played.stopped {
            None | Some(RunError::Model(ModelError::Spent(_))) => Ok(json(&played.results)),
            Some(cause) => Err(cause.into()),
        }
    })
}
