//! One try at a call, and the ways in which it fails.

use std::time::Duration;

use roundpen_runtime::clip;

use crate::secrets::Secrets;
use crate::{ModelError, Reply, Request, Usage};

/// The most that a program may print or a server may send.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
/// How much of a server's or a program's words a message quotes.
const QUOTED_BYTES: usize = 600;

/// A backend that can fail for a while. Dropping the future cancels the attempt.
pub trait Attempt: Send + Sync {
    /// How often a call is retried, unless the user gives a number.
    const RETRIES: u32;
    /// The wait before the first retry. It doubles from there.
    const FIRST_WAIT: Duration;

    /// `patience` is the longest wait for a program's reply, or for the next piece of a server's.
    async fn attempt(&self, request: &Request, patience: Duration) -> Result<Reply, AttemptError>;
}

pub struct AttemptError {
    /// The kind of [`ModelError`] to return if there is no further retry.
    pub kind: fn(String) -> ModelError,
    pub retry: Retry,
    /// The tokens of a reply that broke off.
    pub spent: Box<Usage>,
    what: String,
    /// The server's or program's words, which may hold a key.
    quote: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    Never,
    /// Retry only a few times, unless the user gave a number.
    Briefly,
    Soon,
    After(Duration),
}

impl AttemptError {
    pub fn transient(what: impl Into<String>) -> Self {
        Self { retry: Retry::Soon, ..Self::permanent(ModelError::Outage, what) }
    }

    pub fn permanent(kind: fn(String) -> ModelError, what: impl Into<String>) -> Self {
        let (what, quote) = (what.into(), String::new());
        Self { kind, retry: Retry::Never, spent: Box::default(), what, quote }
    }

    pub fn quoting(self, quote: impl Into<String>) -> Self {
        Self { quote: quote.into(), ..self }
    }

    /// One line. Keys are hidden before the quote is shortened, since a cut could leave half a key.
    pub fn describe(&self, secrets: &Secrets) -> String {
        let what = secrets.scrub(&self.what);
        let quote = secrets.scrub(&self.quote).split_whitespace().collect::<Vec<_>>().join(" ");
        if quote.is_empty() { what } else { format!("{what}: {}", clip(&quote, QUOTED_BYTES)) }
    }
}

pub fn silence(patience: Duration) -> String {
    format!("no reply within the timeout of {}", humantime::format_duration(patience))
}

pub fn too_large() -> AttemptError {
    let what = format!("the reply is over the limit of {} MiB", MAX_REPLY_BYTES >> 20);
    AttemptError::permanent(ModelError::Outage, what)
}
