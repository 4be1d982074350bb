//! A harness's functions that are called at every turn. [`abi`](crate::abi) says why by hand.

use std::cell::Cell;

use crate::abi::{Answer, List, Returned};
use crate::harness_export::{ABSENT, Checker, Chooser, FaultKind};

thread_local! {
    /// The last call's board, and the action that it returned.
    static PROPOSAL: Cell<Option<(String, String)>> = const { Cell::new(None) };
}

#[inline(always)]
pub fn propose(chooser: Option<Chooser<'_>>, board: String) -> Returned {
    PROPOSAL.take();
    let Some(choose) = chooser else { return absent::<List>() };
    let action = choose(&board);
    let answer = Answer::Ok(List::of(action.as_bytes()));
    PROPOSAL.set(Some((board, action)));
    answer.returned()
}

#[inline(always)]
pub fn check_proposal(checker: Option<Checker<'_>>) -> Returned {
    let Some(check) = checker else { return absent::<bool>() };
    let (board, action) = PROPOSAL.take().expect("an action has just been proposed");
    Answer::Ok(check(&board, &action)).returned()
}

fn absent<T>() -> Returned {
    Answer::<T>::Fault(FaultKind::CompileError, List::of(ABSENT.as_bytes())).returned()
}
