//! A loaded harness, called on the caller's own thread.

use std::sync::{Mutex, PoisonError};

use pyo3::ffi;
use pyo3::prelude::*;
use roundpen_api::{Frontend, LimitOptions};
use roundpen_arena::{Error, HostError, Interrupt, Player};

use crate::errors::raise;
use crate::request::{Code, Request};

/// The base of `roundpen.Harness`.
#[pyclass(frozen, subclass)]
pub struct Loaded(Mutex<Option<Seat>>);

struct Seat {
    player: Player,
    seed: u64,
    seat: u32,
    /// False after a fault, until the next call has loaded the harness afresh.
    started: bool,
}

#[pymethods]
impl Loaded {
    #[new]
    fn new(py: Python<'_>, request: Request, code: Code) -> PyResult<Self> {
        let (options, caller) = request.read::<LimitOptions>()?;
        let stack = options.stack();
        let harness = caller
            .run(py, move |it| Ok(it.executor(stack)?.harness(&code.spec()?.read(None)?)?))?;
        let player = Player::new(&harness, options.limits());
        Ok(Self(Mutex::new(Some(Seat { player, seed: 0, seat: 0, started: false }))))
    }

    /// Load it afresh, with the randomness that it has in that episode and seat of `eval`.
    #[pyo3(signature = (seed = 0, seat = 0))]
    fn reset(&self, py: Python<'_>, seed: u64, seat: u8) -> PyResult<()> {
        self.with_seat(py, |it| {
            (it.seed, it.seat, it.started) = (seed, seat.into(), false);
            it.call(|_| Ok(()))
        })
    }

    /// Any action that it holds to be legal.
    fn propose_action(&self, py: Python<'_>, board: &str) -> PyResult<String> {
        self.with_seat(py, |seat| seat.call(|player| player.propose_action(board)))
    }

    /// Its verdict on an action.
    fn is_legal_action(&self, py: Python<'_>, board: &str, action: &str) -> PyResult<bool> {
        self.with_seat(py, |seat| seat.call(|player| player.is_legal_action(board, action)))
    }

    /// All actions that it holds to be legal.
    fn legal_actions(&self, py: Python<'_>, board: &str) -> PyResult<Vec<String>> {
        self.with_seat(py, |seat| seat.call(|player| player.legal_actions(board)))
    }

    /// Its best action, from `policy` or else `propose_action`.
    fn policy(&self, py: Python<'_>, board: &str) -> PyResult<String> {
        self.with_seat(py, |seat| seat.call(|player| player.policy(board)))
    }

    fn _call(&self, py: Python<'_>, name: &str, arguments: &[u8]) -> PyResult<String> {
        self.with_seat(py, |seat| seat.call(|player| player.call_function(name, arguments)))
    }

    /// The fuel that all its calls have burnt.
    #[getter]
    fn fuel(&self, py: Python<'_>) -> PyResult<u64> {
        self.with_seat(py, |seat| Ok(seat.player.fuel().total))
    }

    /// Free its sandbox now, and not when it is collected.
    fn close(&self, py: Python<'_>) {
        py.detach(|| drop(self.0.lock().unwrap_or_else(PoisonError::into_inner).take()));
    }
}

impl Loaded {
    fn with_seat<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Seat) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        match py.detach(|| self.0.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(work))
        {
            Some(Ok(value)) => Ok(value),
            Some(Err(error)) => py.check_signals().and_then(|()| Err(raise(error))),
            None => Err(raise(HostError::new("the harness is closed"))),
        }
    }
}

impl Seat {
    fn call<T>(&mut self, call: impl FnOnce(&mut Player) -> Result<T, Error>) -> Result<T, Error> {
        if !self.started {
            let start = || self.player.start(self.seed, self.seat);
            Interrupt::polling(ctrl_c_is_pending).scope(start)?;
        }
        let result = call(&mut self.player);
        self.started = result.is_ok();
        result
    }
}

/// Runs on the guest's stack, where no Python code may, so the signal is left for later.
fn ctrl_c_is_pending() -> bool {
    // SAFETY: the thread is in a call from Python, and holds the GIL between these two lines.
    unsafe {
        let state = ffi::PyGILState_Ensure();
        let pending = ffi::PyOS_InterruptOccurred() != 0;
        if pending {
            ffi::PyErr_SetInterrupt();
        }
        ffi::PyGILState_Release(state);
        pending
    }
}
