//! Long work, on a thread of its own, so that the caller is free to hear of Ctrl-C.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use roundpen_arena::{HostError, Interrupt};

use crate::errors::raise;

pub const TICK: Duration = Duration::from_millis(20);
/// How long an interrupted caller waits for its job. Guests stop well within that; a compiler or a
/// request to a model is left to end in the background.
const GRACE: Duration = Duration::from_millis(500);
/// The stack size of Python's own threads, on which the user's callbacks may count.
const STACK: usize = 8 << 20;

/// Stops a job, and keeps the exception of the user's code that was the cause.
#[derive(Clone, Default)]
pub struct Supervisor {
    pub interrupt: Interrupt,
    cause: Arc<Mutex<Option<PyErr>>>,
}

impl Supervisor {
    /// Does the work, and waits for it without the GIL.
    pub fn run<T: Send + 'static>(
        py: Python<'_>,
        work: impl FnOnce(&Self) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (supervisor, (sender, mut receiver)) = (Self::default(), mpsc::channel());
        let inner = supervisor.clone();
        spawn(move || drop(sender.send(inner.interrupt.scope(|| work(&inner))))).map_err(raise)?;
        supervisor.wait(py, &mut receiver)
    }

    pub fn wait<T: Send>(
        &self,
        py: Python<'_>,
        receiver: &mut Receiver<anyhow::Result<T>>,
    ) -> PyResult<T> {
        let check_cancelled = py.import("roundpen._cancel")?.getattr("check")?;
        let mut receive = |time| {
            let receiver = &mut *receiver;
            py.detach(move || receiver.recv_timeout(time))
        };
        loop {
            match receive(TICK) {
                Ok(result) => {
                    let cause = self.cause.lock().unwrap_or_else(PoisonError::into_inner).take();
                    return cause.map_or_else(|| result.map_err(raise), Err);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(raise(HostError::new("Roundpen panicked, which is a bug")));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(error) = py.check_signals().and_then(|()| check_cancelled.call0()) {
                self.interrupt.raise();
                let _ = receive(GRACE);
                return Err(error);
            }
        }
    }

    /// Runs the user's code. What it raises ends the job, whose caller gets that exception.
    pub fn call_back<T>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<T>,
    ) -> Result<T, HostError> {
        attach(code)?.map_err(|error| {
            self.cause.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            self.interrupt.raise();
            HostError::new("a Python callable raised an exception")
        })
    }
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<(), HostError> {
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(work);
    thread.map(drop).map_err(|error| HostError::because("cannot start a thread", error))
}

/// Takes the GIL on one of our threads, which may outlive the interpreter.
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Result<T, HostError> {
    Python::try_attach(work).ok_or_else(|| HostError::new("Python is shutting down"))
}
