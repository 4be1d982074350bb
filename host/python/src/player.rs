//! A Python callable in a seat: as an agent, or as a model.

use std::sync::Arc;

use pyo3::prelude::*;
use roundpen_arena::{AnyPlayer, Error, HostError, PlayerFactory, Turn};
use roundpen_model::ModelSpec;
use roundpen_play::{PlayContext, PlayerSpec};

use crate::job::Job;
use crate::model;

/// A `roundpen._players.Given`. Cheap to clone, also without the GIL.
#[derive(Clone, FromPyObject)]
pub struct Given {
    pub name: String,
    #[pyo3(from_py_with = shared)]
    ask: Arc<Py<PyAny>>,
    #[pyo3(from_py_with = shared)]
    reset: Arc<Py<PyAny>>,
}

fn shared(object: &Bound<'_, PyAny>) -> PyResult<Arc<Py<PyAny>>> {
    Ok(Arc::new(object.clone().unbind()))
}

impl Given {
    /// Takes the place of a player's model, or of the player if it has none.
    pub fn seat(&self, player: &mut PlayerSpec, context: &mut PlayContext<'_>, job: &Job) {
        let name = self.name.clone();
        match player {
            PlayerSpec::Model(spec)
            | PlayerSpec::Verifier(spec, _)
            | PlayerSpec::Filter(spec, _) => {
                let model = model::of_callable(self, job, &context.settings, &context.ledger);
                context.models.insert(name.clone(), model);
                *spec = ModelSpec::Given(name);
            }
            _ => {
                context
                    .players
                    .insert(name.clone(), Arc::new(PythonAgent(self.clone(), job.clone())));
                *player = PlayerSpec::Given(name);
            }
        }
    }

    pub fn ask(&self, text: &str, job: &Job) -> Result<String, HostError> {
        job.interrupt.check()?;
        job.call_back(|py| self.ask.call1(py, (text,))?.extract(py))
    }
}

#[derive(Clone)]
struct PythonAgent(Given, Job);

impl PlayerFactory for PythonAgent {
    fn new_player(&self) -> Box<dyn AnyPlayer + '_> {
        Box::new(self.clone())
    }
}

impl AnyPlayer for PythonAgent {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        let Self(Given { reset, .. }, job) = self;
        Ok(job.call_back(|py| match reset.is_none(py) {
            true => Ok(()),
            false => reset.call1(py, (seed, seat)).map(drop),
        })?)
    }

    fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        Ok(self.0.ask(&turn.observation, &self.1)?)
    }
}
