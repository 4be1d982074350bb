//! Tells cheaply that no page of a memory has become private.
//!
//! That takes a page fault in the thread that writes. So if only one thread has called a guest, and
//! its count of faults has stood still, the list of private pages need not be read again.

use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

/// A thread's last reading of its count.
#[derive(Clone, Copy)]
struct Reading {
    /// Unique in the process. 0 before the thread's first reading.
    thread: u64,
    serial: u64,
    faults: u64,
}

const UNREAD: Reading = Reading { thread: 0, serial: 0, faults: 0 };

thread_local!(static LAST: Cell<Reading> = const { Cell::new(UNREAD) });

/// Watches for faults from the moment that it is made.
pub(super) struct FaultWatch {
    began: Reading,
    /// The serial of the last reading before the guest's last call.
    called: u64,
    has_changed_threads: bool,
}

impl FaultWatch {
    pub fn new() -> Self {
        let began = read();
        Self { began, called: began.serial, has_changed_threads: false }
    }

    /// To be told of each call of the guest, on the thread that makes it.
    #[inline]
    pub fn note_call(&mut self) {
        let last = LAST.get();
        self.has_changed_threads |= last.thread != self.began.thread;
        self.called = last.serial;
    }

    /// True only if none of the calls took a fault.
    pub fn is_quiet(&self) -> bool {
        let last = LAST.get();
        // Any reading since the last call will do, so the seats of a game share one system call.
        let now = if last.serial > self.called { last } else { read() };
        !self.has_changed_threads
            && (now.thread, now.faults) == (self.began.thread, self.began.faults)
    }
}

fn read() -> Reading {
    let Reading { thread, serial, .. } = LAST.get();
    let thread = if thread == 0 { new_thread() } else { thread };
    let reading = Reading { thread, serial: serial + 1, faults: count() };
    LAST.set(reading);
    reading
}

#[cold]
fn new_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    static FORK_HANDLER: Once = Once::new();
    /// A forked child counts from zero, so it is another thread.
    extern "C" fn in_child() {
        LAST.set(UNREAD);
    }
    FORK_HANDLER.call_once(|| {
        // SAFETY: the handler only sets a thread-local number.
        let status = unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        assert_eq!(status, 0, "no memory for a fork handler");
    });
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The page faults that this thread has taken. Always 0 where the system does not tell.
#[cfg(target_os = "linux")]
pub(super) fn count() -> u64 {
    // SAFETY: the struct is all numbers, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage
    };
    (usage.ru_minflt + usage.ru_majflt) as u64
}

#[cfg(not(target_os = "linux"))]
pub(super) fn count() -> u64 {
    0
}
