use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use roundpen_arena::{HostError, Limits};

use crate::Token;

/// Each session takes a thread and 8 GiB of address space.
const MAX_SESSIONS: usize = 2_000;
const MAX_THREADS: usize = 512;
const MAX_QUEUE: usize = 65_536;
/// The middle lane's threads beyond [`Settings::threads`]. Each may hold an instance.
pub(crate) const SHARING_THREADS: usize = 8;

/// Where a server listens, and how much it takes on.
#[derive(Clone)]
pub struct Settings {
    /// Default 127.0.0.1:8000. Any address but a loopback one needs a token.
    pub address: SocketAddr,
    /// What clients must show. Default none.
    pub token: Option<Token>,
    /// The harness's limits, for each request or session.
    pub limits: Limits,
    /// Bytes in a request's body. Default 1 MiB.
    pub max_body: usize,
    /// Sessions open at once. Default 64.
    pub max_sessions: usize,
    /// How long a session is kept without a call. Default 5 minutes.
    pub idle: Duration,
    /// One-shot calls that may wait in each queue. Default 256.
    pub queue: usize,
    /// Threads in each lane; the middle one has eight more. Default: one for each core.
    pub threads: usize,
    /// How long a shutdown waits for running requests. Default 10 seconds.
    pub grace: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 8000).into(),
            token: None,
            limits: Limits::default(),
            max_body: 1 << 20,
            max_sessions: 64,
            idle: Duration::from_secs(300),
            queue: 256,
            threads: std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
            grace: Duration::from_secs(10),
        }
    }
}

impl Settings {
    /// Refuses settings that are unsafe, or that no server could honour.
    pub fn validate(&self) -> Result<(), HostError> {
        let ip = self.address.ip();
        if !ip.to_canonical().is_loopback() && self.token.is_none() {
            return Err(HostError::new(format!(
                "other machines can reach {ip}, so it takes a token: set ROUNDPEN_TOKEN or give \
                 --token-file"
            )));
        }
        let counts = [
            ("sessions", self.max_sessions, 0, MAX_SESSIONS),
            ("threads", self.threads, 1, MAX_THREADS),
            ("places in a queue", self.queue, 1, MAX_QUEUE),
        ];
        for (what, count, least, most) in counts {
            if !(least..=most).contains(&count) {
                return Err(HostError::new(format!("there can be {least} to {most} {what}")));
            }
        }
        if self.idle.is_zero() {
            return Err(HostError::new("a session's idle time cannot be zero"));
        }
        self.limits.validate()
    }

    /// The most instances that are alive at once, which the sandbox must have room for.
    pub fn instances(&self) -> usize {
        // Each thread of the three lanes holds one, and so does each session.
        3 * self.threads + SHARING_THREADS + self.max_sessions
    }
}
