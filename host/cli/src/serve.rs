//! `roundpen serve`

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use roundpen_arena::{Sandbox, Source, Worker};
use roundpen_serve::{Server, Settings, Stopper, Token};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::inspect::file_in;
use crate::limit_args::LimitArgs;
use crate::values::size;
use crate::{Status, terminal};

const TOKEN_VARIABLE: &str = "ROUNDPEN_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  roundpen serve policy.wasm &\n  \
    curl localhost:8000/v1/policy -d '{\"board\": \"...\", \"seed\": 7}'")]
pub struct Args {
    /// A .py, .rs or .wasm file, or a run's folder
    harness: PathBuf,
    /// 0 for any free one
    #[arg(long, value_name = "P", default_value_t = Settings::default().address.port())]
    port: u16,
    /// The IP address to listen on; any but loopback needs a token
    #[arg(long, value_name = "IP", value_parser = ip, default_value_t = Settings::default().address.ip())]
    host: IpAddr,
    /// A file with the bearer token that clients must send [default: $ROUNDPEN_TOKEN, or none]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The largest request body [default: 1MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_body: Option<u64>,
    /// Sessions open at once
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_sessions)]
    max_sessions: usize,
    /// How long a session is kept without a call [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    idle: Option<Duration>,
    /// One-shot calls that may wait in each queue
    #[arg(long, value_name = "N", default_value_t = Settings::default().queue)]
    queue: usize,
    /// Threads for one-shot calls of each length [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Changes nothing: instances are always reused, and restored for each one-shot call
    #[arg(long = "reuse-instances", hide = true)]
    _reuse_instances: bool,
    /// How long a shutdown waits for running requests [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    grace: Option<Duration>,
    /// Print the address as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    fn settings(&self) -> anyhow::Result<Settings> {
        let token = match (&self.token_file, std::env::var_os(TOKEN_VARIABLE)) {
            (Some(file), _) => Some(Token::read(file)?),
            (None, Some(text)) => {
                Some(Token::new(&text.to_string_lossy()).context(TOKEN_VARIABLE)?)
            }
            (None, None) => None,
        };
        let default = Settings::default();
        Ok(Settings {
            address: (self.host, self.port).into(),
            token,
            limits: self.limits.limits(),
            max_body: self.max_body.map_or(default.max_body, |bytes| bytes as usize),
            max_sessions: self.max_sessions,
            idle: self.idle.unwrap_or(default.idle),
            queue: self.queue,
            threads: self.threads.unwrap_or(default.threads),
            grace: self.grace.unwrap_or(default.grace),
        })
    }
}

fn ip(text: &str) -> Result<IpAddr, &'static str> {
    text.parse().map_err(|_| "expected 127.0.0.1 for this machine alone, or an IP such as 0.0.0.0")
}

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let settings = args.settings()?;
    settings.validate()?;
    let source = Source::read(file_in(&args.harness, None)?)?;
    let sandbox = Sandbox::with_capacity(args.limits.stack(), settings.instances())?;
    let executor = crate::executor_in(sandbox, worker)?;
    let server = match crate::or_fault(Server::bind(&executor, &source, settings))? {
        Ok(server) => server,
        Err(fault) => return crate::unfit(args.json, "url", &args.harness, &fault),
    };
    stop_on_signal(server.stopper())?;
    let url = format!("http://{}", server.address());
    match args.json {
        true => terminal::print_json(&json!({ "url": url, "fault": null }))?,
        false => terminal::print(&format!("Serving {} at {url}", source.name()))?,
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
