//! Games that run in this process, as trusted code. Their harnesses stay in the sandbox.

use roundpen_sandbox::Error;

use crate::{Description, Outcome, Turn};

/// A game that is not a component. [`Executor::with_native`](crate::Executor::with_native)
/// gives it a name.
pub trait NativeGame: Send + Sync {
    /// What it says of itself.
    fn description(&self) -> Description;

    /// A table that shares no state with any other.
    fn table(&self) -> Result<Box<dyn NativeTable>, Error>;

    /// How many threads to play it on, unless told. None is one for each core.
    fn threads(&self) -> Option<usize> {
        None
    }

    /// Runs all the work of one of those threads, with whatever such a thread needs.
    fn on_thread(&self, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// The functions of [`Table`](crate::Table). An [`Error::Guest`] is a failure of the game.
#[allow(missing_docs)]
pub trait NativeTable: Send {
    fn reset(&mut self, seed: u64) -> Result<Turn, Error>;
    fn step(&mut self, action: &str) -> Result<Outcome, Error>;
    fn observe(&mut self, player: u32) -> Result<String, Error>;
    fn legal_actions(&mut self) -> Result<Option<Vec<String>>, Error>;
    fn save(&mut self, slot: u32) -> Result<bool, Error>;
    fn restore(&mut self, slot: u32) -> Result<(), Error>;

    /// A random legal action that depends on the seed alone, for where there is no list.
    fn sample_action(&mut self, _seed: u64) -> Result<Option<String>, Error> {
        Ok(None)
    }

    /// Each player's sum of rewards up to now, in a game that pays as it goes.
    fn rewards_so_far(&mut self) -> Result<Option<Vec<f64>>, Error> {
        Ok(None)
    }
}
