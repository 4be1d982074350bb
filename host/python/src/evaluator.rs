//! `eval`, set up once for any number of harnesses.

use pyo3::prelude::*;
use roundpen_api::{EvalOptions, Evaluation};

use crate::json;
use crate::request::{Caller, Code, Request};

#[pyclass(frozen)]
pub struct Evaluator(Caller, Evaluation);

#[pymethods]
impl Evaluator {
    #[new]
    fn new(py: Python<'_>, request: Request) -> PyResult<Self> {
        let (mut options, mut caller) = request.read::<EvalOptions>()?;
        options.opponent = caller.players.pop();
        caller.run(py, move |it| Ok(Self(it.clone(), options.open(it, &it.games[0])?)))
    }

    /// The report, or with the start and end of some rollouts, their shard for `merge`.
    #[pyo3(signature = (code, rollouts = None))]
    fn evaluate(
        &self,
        py: Python<'_>,
        code: Code,
        rollouts: Option<(u64, u64)>,
    ) -> PyResult<String> {
        let mut evaluation = self.1.clone();
        self.0.clone().run(py, move |caller| {
            let source = code.spec()?.read(Some(&caller.games[0]))?;
            if !caller.callables.is_empty() {
                // Seated anew, a callable opponent raises its exceptions in this call alone.
                evaluation.seat_opponent(caller)?;
            }
            Ok(match rollouts {
                Some((start, end)) => json(&evaluation.shard(&source, start..end)?),
                None => json(&evaluation.run(&source, &|_| {})?),
            })
        })
    }
}
