//! What burns no fuel, priced in fuel: the host's own work, and all of a native game's.

use crate::Game;
use crate::game::Code;
use crate::seats::Seats;
use crate::trial::{Calls, Trial};

/// Entering a guest, and copying text in and out.
pub(super) const CALL: u64 = 2_000;
pub(super) const LISTED_ACTION: u64 = 1_200;
/// Making up an action, or taking one apart.
pub(super) const CANDIDATE: u64 = 5_000;
pub(super) const WEIGHING: u64 = 500;
pub(super) const BYTE_READ: u64 = 30;

/// Returning a guest to its loaded state.
const RESTORE: u64 = 20_000;
const RESTORE_OF_PYTHON_HARNESS: u64 = 500_000;
const RESTORE_OF_PYTHON_GAME: u64 = 1_500_000;
const NATIVE_CALL: u64 = 2_000_000;
const NATIVE_COPY: u64 = 8_000_000;

/// Those that depend on what the harness and the game are.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    load: u64,
    reset: u64,
    copy: u64,
    call: u64,
}

impl Prices {
    pub fn new(game: &Game, seats: &Seats) -> Self {
        let load = if seats.hold_python() { RESTORE_OF_PYTHON_HARNESS } else { RESTORE };
        let (reset, copy, call) = match game.code() {
            Code::Native(_) => (NATIVE_CALL, NATIVE_COPY, NATIVE_CALL),
            Code::Compiled(it) if it.loaded.is_none() => (CALL, 0, CALL),
            Code::Compiled(_) if game.interpreter().is_some() => (RESTORE_OF_PYTHON_GAME, 0, CALL),
            Code::Compiled(_) => (RESTORE, 0, CALL),
        };
        Self { load, reset, copy, call }
    }

    pub fn of_game(self, calls: Calls) -> u64 {
        calls.resets * self.reset + calls.copies * self.copy + calls.others * self.call
    }

    /// All that both sides have cost so far, their fuel included.
    pub fn total(self, seats: &Seats, trial: &Trial) -> u64 {
        let fuel = seats.fuel_run().saturating_add(trial.table.fuel().total);
        fuel.saturating_add(seats.loads() * self.load + self.of_game(trial.calls()))
    }
}
