//! Stops work from outside, as on Ctrl-C.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::HostError;

thread_local! {
    static CURRENT: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A switch that ends every call of the instances made in its [`scope`](Self::scope), within
/// milliseconds and with a [`HostError`]. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    raised: Arc<AtomicBool>,
    poll: Option<fn() -> bool>,
    deadline: Option<Instant>,
}

impl Interrupt {
    /// One that also ends a long call if `poll`, which that call's thread asks, says so.
    pub fn polling(poll: fn() -> bool) -> Self {
        Self { poll: Some(poll), ..Self::default() }
    }

    /// The same switch, which also counts as raised from this time on.
    pub fn until(&self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self.clone() }
    }

    /// The one whose scope this thread is in, or else one that nobody can raise.
    pub fn current() -> Self {
        CURRENT.with_borrow(Clone::clone).unwrap_or_default()
    }

    /// Runs `work`, and binds the instances that it makes on this thread to this switch.
    pub fn scope<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Interrupt>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _outer = Restore(CURRENT.replace(Some(self.clone())));
        work()
    }

    /// Stops the work, for good.
    pub fn raise(&self) {
        self.raised.store(true, Ordering::Relaxed);
    }

    /// Fails once it has been raised.
    #[inline]
    pub fn check(&self) -> Result<(), HostError> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || self.raised.load(Ordering::Relaxed) { Err(interrupted()) } else { Ok(()) }
    }

    pub(crate) fn poll(&self) -> Result<(), HostError> {
        if self.poll.is_some_and(|poll| poll()) { Err(interrupted()) } else { self.check() }
    }
}

fn interrupted() -> HostError {
    HostError::new("interrupted")
}
