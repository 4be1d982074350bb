//! A Python callable as a player.

use std::sync::Arc;

use pyo3::prelude::*;
use roundpen_arena::{AnyPlayer, Error, HostError, PlayerFactory, Turn};

use crate::supervisor::Supervisor;

/// A `roundpen._players.Named`. Cheap to clone, also without the GIL.
#[derive(Clone, FromPyObject)]
pub struct Callable {
    pub name: String,
    #[pyo3(from_py_with = shared)]
    ask: Arc<Py<PyAny>>,
    #[pyo3(from_py_with = shared)]
    reset: Arc<Py<PyAny>>,
}

fn shared(object: &Bound<'_, PyAny>) -> PyResult<Arc<Py<PyAny>>> {
    Ok(Arc::new(object.clone().unbind()))
}

/// What the callable raises ends the supervisor's job.
#[derive(Clone)]
pub struct PythonAgent(pub Callable, pub Supervisor);

impl PythonAgent {
    pub fn ask(&self, text: &str) -> Result<String, HostError> {
        let Self(Callable { ask, .. }, supervisor) = self;
        supervisor.interrupt.check()?;
        supervisor.call_back(|py| ask.call1(py, (text,))?.extract(py))
    }
}

impl PlayerFactory for PythonAgent {
    fn new_player(&self) -> Box<dyn AnyPlayer + '_> {
        Box::new(self.clone())
    }
}

impl AnyPlayer for PythonAgent {
    fn start(&mut self, seed: u64, seat: u32) -> Result<(), Error> {
        let Self(Callable { reset, .. }, supervisor) = self;
        Ok(supervisor.call_back(|py| match reset.is_none(py) {
            true => Ok(()),
            false => reset.call1(py, (seed, seat)).map(drop),
        })?)
    }

    fn act(&mut self, turn: &Turn) -> Result<String, Error> {
        Ok(self.ask(&turn.observation)?)
    }
}
