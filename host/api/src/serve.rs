//! Answers calls to a harness over HTTP.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Context;
use roundpen_arena::{Fault, Sandbox, Worker, catch_fault};
use roundpen_play::HarnessSpec;
use roundpen_serve::{Server, Settings, Token};

use crate::values::{Size, Time};
use crate::{LimitOptions, executor};

const TOKEN_VARIABLE: &str = "ROUNDPEN_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  roundpen serve policy.wasm &\n  \
    curl localhost:8000/v1/policy -d '{\"board\": \"...\", \"seed\": 7}'")]
pub struct ServeOptions {
    /// A .py, .rs or .wasm file, or a run's folder
    pub harness: PathBuf,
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
    #[arg(long, value_name = "SIZE")]
    max_body: Option<Size>,
    /// Sessions open at once
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_sessions)]
    max_sessions: usize,
    /// How long a session is kept without a call [default: 5m]
    #[arg(long, value_name = "TIME")]
    idle: Option<Time>,
    /// One-shot calls that may wait in each queue
    #[arg(long, value_name = "N", default_value_t = Settings::default().queue)]
    queue: usize,
    /// Threads for one-shot calls of each length [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// How long a shutdown waits for running requests [default: 10s]
    #[arg(long, value_name = "TIME")]
    grace: Option<Time>,
    /// Print the address as one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

impl ServeOptions {
    /// Loads the harness and listens. Returns the harness's name too.
    pub fn bind(
        &self,
        worker: Worker,
        note: fn(&str),
    ) -> anyhow::Result<(String, Result<Server, Fault>)> {
        let settings = self.settings()?;
        settings.validate()?;
        let source = HarnessSpec::from(&self.harness).read(None)?;
        let sandbox = Sandbox::with_capacity(self.limits.stack(), settings.instances())?;
        let server = Server::bind(&executor(sandbox, worker, note)?, &source, settings);
        Ok((source.name().into(), catch_fault(server)?))
    }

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
            max_body: self.max_body.map_or(default.max_body, |it| it.0 as usize),
            max_sessions: self.max_sessions,
            idle: self.idle.map_or(default.idle, |it| it.0),
            queue: self.queue,
            threads: self.threads.unwrap_or(default.threads),
            grace: self.grace.map_or(default.grace, |it| it.0),
        })
    }
}

fn ip(text: &str) -> Result<IpAddr, &'static str> {
    text.parse().map_err(|_| "expected 127.0.0.1 for this machine alone, or an IP such as 0.0.0.0")
}
