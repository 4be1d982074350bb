//! What the package knows of itself: how to start a worker, and which executors are running.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use roundpen_arena::{Executor, HostError, Language, Packages, Role, Sandbox, Source, Worker};

use crate::errors::raise;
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

    /// Sets an interpreter up, and returns the SHA-256 of its build.
    fn interpreter(
        &self,
        py: Python<'_>,
        for_games: bool,
        with_numpy: bool,
    ) -> PyResult<Option<String>> {
        let executor = self.executor(Sandbox::DEFAULT_STACK).map_err(raise)?;
        let role = if for_games { Role::Game } else { Role::Harness };
        let packages = if with_numpy { Packages::Numpy } else { Packages::Standard };
        Supervisor::run(py, move |_| {
            Ok(executor.compiler().interpreter_with(role, packages)?.interpreter)
        })
    }
}

impl Installation {
    pub fn executor(&self, stack: u64) -> Result<Executor, HostError> {
        let mut executors = self.executors.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(executor) = executors.get(&stack) {
            return Ok(executor.clone());
        }
        let executor =
            roundpen_api::executor(Sandbox::new(stack)?, self.worker.clone(), roundpen_api::note)?;
        Ok(executors.entry(stack).or_insert(executor).clone())
    }
}

#[pyfunction]
pub fn imports_numpy(python: &[u8]) -> bool {
    let text = Source::new("", Language::Python, python).text();
    text.is_ok_and(|text| Packages::of(&text) == Packages::Numpy)
}
