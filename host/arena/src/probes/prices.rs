//! What burns no fuel, priced in fuel: the host's own work, and all of a native game's.

use crate::Game;
use crate::game::Code;
use crate::rewindable::{Calls, RewindableTable};
use crate::seats::Seats;

/// Entering a guest, and copying text in and out.
pub(super) const CALL: u64 = 2_000;
pub(super) const LISTED_ACTION: u64 = 1_200;
/// Making up an action, or taking one apart.
pub(super) const CANDIDATE: u64 = 5_000;
pub(super) const WEIGHING: u64 = 500;
pub(super) const BYTE_READ: u64 = 30;

/// The new instance that a guest needs after a fault.
pub(super) const FAULT: u64 = 20_000_000;

/// Returning a guest to its loaded state.
const RESTORE: u64 = 20_000;
const RESTORE_OF_PYTHON_HARNESS: u64 = 500_000;
const RESTORE_OF_PYTHON_GAME: u64 = 1_500_000;
/// Deep copies write to pages all over the interpreter, which each later restore has to put back.
const RESTORE_OF_PROBED_PYTHON_GAME: u64 = 5_000_000;
const NATIVE_CALL: u64 = 2_000_000;
const NATIVE_COPY: u64 = 8_000_000;

/// What a rollout's scored episodes came to.
pub(crate) struct Scored {
    pub rollout: u64,
    pub steps: u64,
    pub episodes: u64,
    pub steps_of_first_episode: u64,
}

/// The prices that depend on the kinds of harness and game.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    load: u64,
    /// The price of a reset in the scored episodes, and in the probes.
    resets: [u64; 2],
    copy: u64,
    call: u64,
}

impl Prices {
    pub fn new(game: &Game, seats: &Seats) -> Self {
        let load = if seats.are_interpreted { RESTORE_OF_PYTHON_HARNESS } else { RESTORE };
        let (resets, copy, call) = match game.code() {
            Code::Native(_) => ([NATIVE_CALL; 2], NATIVE_COPY, NATIVE_CALL),
            Code::Compiled(it) if it.loaded.is_none() => ([CALL; 2], 0, CALL),
            Code::Compiled(_) if game.interpreter().is_none() => ([RESTORE; 2], 0, CALL),
            Code::Compiled(_) => ([RESTORE_OF_PYTHON_GAME, RESTORE_OF_PROBED_PYTHON_GAME], 0, CALL),
        };
        Self { load, resets, copy, call }
    }

    /// What the scored episodes cost beside their fuel and their loads.
    pub fn of_calls(self, scored: &Scored) -> u64 {
        scored.episodes * self.resets[0] + scored.steps * (self.call + 2 * CALL)
    }

    /// All that both sides have cost so far, their fuel included.
    pub fn total(self, seats: &Seats, env: &RewindableTable) -> u64 {
        let fuel = seats.fuel_run().saturating_add(env.table.fuel().total);
        let Calls { resets, copies, others } = env.calls;
        let calls = resets * self.resets[1] + copies * self.copy + others * self.call;
        fuel.saturating_add(seats.loads * self.load + calls)
    }
}
