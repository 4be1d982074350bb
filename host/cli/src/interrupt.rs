//! Leaves no container or process behind on Ctrl-C or SIGTERM.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use anyhow::Context;
use roundpen_task::Environments;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Held from a signal until the process has died of it.
static DYING: Mutex<()> = Mutex::new(());

/// Environments that a signal stops, before it ends the process as it would have.
pub struct Interruptible(Arc<Environments>);

impl Interruptible {
    pub fn new(environments: Arc<Environments>) -> anyhow::Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot catch signals")?;
        let stopped = environments.clone();
        let wait = move || {
            if let Some(signal) = signals.forever().next() {
                let _dying = DYING.lock();
                stopped.stop_all();
                let _ = emulate_default_handler(signal);
            }
        };
        std::thread::Builder::new().spawn(wait).context("cannot start a thread")?;
        Ok(Self(environments))
    }
}

impl Deref for Interruptible {
    type Target = Environments;

    fn deref(&self) -> &Environments {
        &self.0
    }
}

impl Drop for Interruptible {
    /// The trials that a signal stopped fail, which must not be reported as an error.
    fn drop(&mut self) {
        drop(DYING.lock());
    }
}
