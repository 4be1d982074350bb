//! What the package knows of itself: how to start a worker, and which executors are running.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use roundpen_arena::{Executor, HostError, Language, Packages, Role, Sandbox, Source, Worker};

use crate::errors::raise;
use crate::libraries::PythonLibraries;
use crate::supervisor::Supervisor;

/// One for each process: a forked child makes its own, as it may have inherited held locks.
#[pyclass(frozen)]
pub struct Installation {
    pub worker: Worker,
    /// By the size of their guests' stacks.
    executors: Mutex<HashMap<u64, Executor>>,
}

#[pymethods]
impl Installation {
    #[new]
    fn new(program: PathBuf, arguments: Vec<OsString>, shipped: PathBuf) -> Self {
        let worker = Worker::command(program).with_arguments(arguments).shipped_with(shipped);
        Self { worker, executors: Mutex::default() }
    }

    /// Sets an interpreter up, and returns its key and its component.
    fn export_interpreter(
        &self,
        py: Python<'_>,
        for_games: bool,
        with_numpy: bool,
    ) -> PyResult<(String, Vec<u8>)> {
        let executor = self.executor(Sandbox::DEFAULT_STACK).map_err(raise)?;
        let (role, packages) = kind(for_games, with_numpy);
        Supervisor::run(py, move |_| Ok(executor.compiler().export_interpreter(role, packages)?))
    }

    /// `fetch` returns the component, and is called only if this machine lacks it.
    fn import_interpreter(
        &self,
        py: Python<'_>,
        for_games: bool,
        with_numpy: bool,
        key: &str,
        fetch: Py<PyAny>,
    ) -> PyResult<()> {
        let executor = self.executor(Sandbox::DEFAULT_STACK).map_err(raise)?;
        let (role, packages) = kind(for_games, with_numpy);
        let fetch = || {
            Python::attach(|py| {
                Ok(fetch.bind(py).call0()?.cast_into::<PyBytes>()?.as_bytes().to_vec())
            })
            .map_err(|error: PyErr| HostError::because("cannot fetch an interpreter", error))
        };
        py.detach(|| executor.compiler().import_interpreter(role, packages, key, fetch))
            .map_err(raise)
    }
}

fn kind(for_games: bool, with_numpy: bool) -> (Role, Packages) {
    let role = if for_games { Role::Game } else { Role::Harness };
    (role, if with_numpy { Packages::Numpy } else { Packages::Standard })
}

impl Installation {
    pub fn executor(&self, stack: u64) -> Result<Executor, HostError> {
        let mut executors = self.executors.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(executor) = executors.get(&stack) {
            return Ok(executor.clone());
        }
        let executor =
            roundpen_api::executor(Sandbox::new(stack)?, self.worker.clone(), roundpen_api::note)?
                .with_libraries(Arc::new(PythonLibraries));
        Ok(executors.entry(stack).or_insert(executor).clone())
    }
}

#[pyfunction]
pub fn imports_numpy(python: &[u8]) -> bool {
    let text = Source::new("", Language::Python, python).text();
    text.is_ok_and(|text| Packages::of(&text) == Packages::Numpy)
}
