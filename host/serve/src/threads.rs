//! Threads that call guests.

use std::thread::JoinHandle;

use roundpen_arena::HostError;

pub fn spawn(
    name: &str,
    stack: usize,
    work: impl FnOnce() + Send + 'static,
) -> Result<JoinHandle<()>, HostError> {
    let thread = std::thread::Builder::new().name(name.into()).stack_size(stack).spawn(work);
    thread.map_err(|error| HostError::because("cannot start a thread", error))
}

/// For a thread that may be held for long: the threads that own connections go first.
pub fn lower_priority() {
    // Elsewhere niceness is the whole process's. If it is refused, the shares are merely equal.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}
