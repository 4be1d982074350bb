//! `roundpen serve`

use roundpen_api::ServeOptions;
use roundpen_arena::Worker;
use serde_json::json;
use signal_hook::low_level::emulate_default_handler;

use crate::{Status, signals, terminal};

pub fn run(args: &ServeOptions, worker: Worker) -> anyhow::Result<Status> {
    let (name, server) = match args.bind(worker, terminal::note)? {
        (name, Ok(server)) => (name, server),
        (_, Err(fault)) => return crate::unfit(args.json, "url", &args.harness, &fault),
    };
    // The first signal lets running requests finish, and the second does not.
    let stop = server.stopper();
    signals::catch(move |signals| {
        signals.next();
        stop();
        signals.next().map(emulate_default_handler);
    })?;
    let url = format!("http://{}", server.address());
    let serving = json!({ "url": url, "fault": null });
    terminal::print_either(args.json, &serving, |_| format!("Serving {name} at {url}"))?;
    server.run()?;
    Ok(Status::Held)
}
