//! Room for a guest on a thread whose own stack is too small, as an embedder's threads may be.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

use crate::HostError;

thread_local! {
    /// With its size. Mapping a stack takes longer than most calls, so it is kept.
    static SPARE: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
}

/// Runs `work` with at least `size` bytes of stack.
#[inline]
pub(crate) fn with_room<R>(size: usize, work: impl FnOnce() -> R) -> Result<R, HostError> {
    if stacker::remaining_stack().is_some_and(|left| left >= size) {
        return Ok(work());
    }
    let (mut stack, size) = spare(size)?;
    let result = corosensei::on_stack(&mut stack, work);
    SPARE.set(Some((stack, size)));
    Ok(result)
}

fn spare(size: usize) -> Result<(DefaultStack, usize), HostError> {
    match SPARE.take() {
        Some(spare) if spare.1 >= size => Ok(spare),
        _ => match DefaultStack::new(size) {
            Ok(stack) => Ok((stack, size)),
            Err(error) => Err(HostError::because("cannot map a stack for a guest", error)),
        },
    }
}
