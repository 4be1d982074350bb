//! A game's functions that are called at every turn. [`abi`](crate::abi) says why by hand.

use std::cell::Cell;

use crate::abi::{Answer, List, Returned};
use crate::game_export::Exported;
use crate::game_export::environment::{Outcome, Turn};

thread_local! {
    /// Owns what the last call returned.
    static KEPT: Cell<Option<Outcome>> = const { Cell::new(None) };
}

#[repr(C)]
struct LaidOutTurn(u32, List);

#[repr(C, u8)]
#[allow(dead_code, reason = "the host reads the fields")]
enum LaidOutOutcome {
    Next(LaidOutTurn),
    Over(List, List),
    Illegal(List, bool),
}

#[inline]
fn lay_out(turn: &Turn) -> LaidOutTurn {
    LaidOutTurn(turn.player, List::of(turn.observation.as_bytes()))
}

pub fn reset<E: Exported>(seed: u64) -> Returned {
    KEPT.take();
    let turn = E::with(|table| table.reset(seed));
    let answer = Answer::Ok(lay_out(&turn));
    KEPT.set(Some(Outcome::Next(turn)));
    answer.returned()
}

pub fn step<E: Exported>(action: String) -> Returned {
    KEPT.take();
    let outcome = E::with(|table| table.step(&action));
    let answer = Answer::Ok(match &outcome {
        Outcome::Next(turn) => LaidOutOutcome::Next(lay_out(turn)),
        Outcome::Over(ending) => {
            LaidOutOutcome::Over(List::of(&ending.rewards), List::of(ending.reason.as_bytes()))
        }
        Outcome::Illegal(rejection) => {
            LaidOutOutcome::Illegal(List::of(rejection.reason.as_bytes()), rejection.hidden)
        }
    });
    KEPT.set(Some(outcome));
    answer.returned()
}
