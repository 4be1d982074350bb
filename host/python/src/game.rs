//! A `roundpen._hosting.Host` as a native game.

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use roundpen_arena::{
    Description, Ending, Error, Fault, FaultKind, Interrupt, NativeGame, NativeTable, Outcome,
    Rejection, Turn,
};

use crate::supervisor::attach;

#[derive(FromPyObject)]
pub struct PythonGame {
    /// What results and runs call it.
    pub id: String,
    name: String,
    rules: String,
    players: u32,
    reward_range: (f64, f64),
    new_table: Py<PyAny>,
}

impl NativeGame for PythonGame {
    fn description(&self) -> Description {
        let (name, rules) = (self.name.clone(), self.rules.clone());
        let (min_reward, max_reward) = self.reward_range;
        Description { name, rules, players: self.players, min_reward, max_reward }
    }

    fn table(&self) -> Result<Box<dyn NativeTable>, Error> {
        let table = attach(|py| self.new_table.call0(py).map_err(|it| fault_of(py, it)))??;
        Ok(Box::new(PythonTable { table, interrupt: Interrupt::current() }))
    }

    /// More threads would only fight over the GIL.
    fn threads(&self) -> Option<usize> {
        Some(1)
    }

    /// Keeps the thread known to Python, which would otherwise set up its state anew for each step.
    fn on_thread(&self, work: &(dyn Fn() + Sync)) {
        if attach(|py| py.detach(work)).is_err() {
            work();
        }
    }
}

struct PythonTable {
    table: Py<PyAny>,
    interrupt: Interrupt,
}

impl PythonTable {
    fn call<T>(
        &self,
        method: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
        read: impl FnOnce(Bound<'_, PyAny>) -> PyResult<T>,
    ) -> Result<T, Error> {
        self.interrupt.check()?;
        Ok(attach(|py| {
            let result = self.table.bind(py).call_method1(method, arguments).and_then(read);
            result.map_err(|error| fault_of(py, error))
        })??)
    }
}

impl NativeTable for PythonTable {
    fn reset(&mut self, seed: u64) -> Result<Turn, Error> {
        let (player, observation) = self.call("reset", (seed,), |it| it.extract())?;
        Ok(Turn { player, observation })
    }

    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.call("step", (action,), |outcome| {
            let (kind, first, second): (u8, Bound<'_, PyAny>, Bound<'_, PyAny>) =
                outcome.extract()?;
            Ok(match kind {
                0 => {
                    Outcome::Next(Turn { player: first.extract()?, observation: second.extract()? })
                }
                1 => Outcome::Over(Ending { rewards: first.extract()?, reason: second.extract()? }),
                _ => Outcome::Illegal(Rejection {
                    reason: first.extract()?,
                    hidden: second.extract()?,
                }),
            })
        })
    }

    fn observe(&mut self, player: u32) -> Result<String, Error> {
        self.call("observe", (player,), |it| it.extract())
    }

    fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error> {
        self.call("legal_actions", (), |it| it.extract())
    }

    fn save(&mut self, slot: u32) -> Result<bool, Error> {
        self.call("save", (slot,), |it| it.extract())
    }

    fn restore(&mut self, slot: u32) -> Result<(), Error> {
        self.call("restore", (slot,), |_| Ok(()))
    }

    fn sample_action(&mut self, seed: u64) -> Result<Option<String>, Error> {
        self.call("sample_action", (seed,), |it| it.extract())
    }

    fn rewards_so_far(&mut self) -> Result<Option<Vec<f64>>, Error> {
        self.call("rewards_so_far", (), |it| it.extract())
    }
}

fn fault_of(py: Python<'_>, error: PyErr) -> Fault {
    let traceback = error.traceback(py).and_then(|it| it.format().ok()).unwrap_or_default();
    Fault::new(FaultKind::Exception, format!("{traceback}{error}"))
}
