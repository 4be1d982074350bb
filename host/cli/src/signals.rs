//! What Ctrl-C and SIGTERM do.

use std::sync::{Arc, Mutex};

use anyhow::Context;
use roundpen_task::Environments;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// From now on the signals go to `handle`, which runs on a thread of its own.
pub fn catch(
    handle: impl FnOnce(&mut dyn Iterator<Item = i32>) + Send + 'static,
) -> anyhow::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot catch signals")?;
    let thread = std::thread::Builder::new().spawn(move || handle(&mut signals.forever()));
    thread.map(drop).context("cannot start a thread")
}

/// Does the work. A signal stops every container and process, and then ends this process as usual.
pub fn cleaning_up<T>(
    environments: Environments,
    work: impl FnOnce(&Environments) -> T,
) -> anyhow::Result<T> {
    /// Held from a signal until the process has died of it.
    static DYING: Mutex<()> = Mutex::new(());
    let environments = Arc::new(environments);
    let stopped = environments.clone();
    catch(move |signals| {
        let (signal, _dying) = (signals.next(), DYING.lock());
        stopped.stop_all();
        signal.map(emulate_default_handler);
    })?;
    let result = work(&environments);
    // Trials that a signal stopped have failed. Waiting here keeps that from being reported.
    drop(DYING.lock());
    Ok(result)
}
