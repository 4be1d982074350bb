//! `roundpen serve`

use anyhow::Context;
use roundpen_api::ServeOptions;
use roundpen_arena::Worker;
use roundpen_serve::Stopper;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::{Status, terminal};

pub fn run(args: &ServeOptions, worker: Worker) -> anyhow::Result<Status> {
    let (name, server) = match args.bind(worker, terminal::note)? {
        (name, Ok(server)) => (name, server),
        (_, Err(fault)) => return crate::unfit(args.json, "url", &args.harness, &fault),
    };
    stop_on_signal(server.stopper())?;
    let url = format!("http://{}", server.address());
    match args.json {
        true => terminal::print_json(&json!({ "url": url, "fault": null }))?,
        false => terminal::print(&format!("Serving {name} at {url}"))?,
    }
    server.run()?;
    Ok(Status::Held)
}

/// The first signal lets running requests finish, and the second does not.
fn stop_on_signal(stopper: Stopper) -> anyhow::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot catch signals")?;
    let wait = move || {
        let mut signals = signals.forever();
        signals.next();
        stopper.stop();
        signals.next().map(emulate_default_handler)
    };
    std::thread::Builder::new().spawn(wait).context("cannot start a thread")?;
    Ok(())
}
