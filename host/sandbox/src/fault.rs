use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// The ways in which a guest can fail, whatever it was asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// It does not compile, is no fitting component, or lacks a function.
    CompileError,
    /// It raised, panicked, trapped or exited.
    Exception,
    /// It returned something of the wrong type or size.
    BadReturn,
    /// One call burnt all its fuel.
    OutOfFuel,
    /// It needed more memory or handles than it may have.
    OutOfMemory,
    /// It recursed too deeply.
    StackOverflow,
    /// One call outlasted the wall-clock backstop.
    Timeout,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a guest did wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{kind}: {message}")]
pub struct Fault {
    /// The kind of failure.
    pub kind: FaultKind,
    /// Enough to repair the code from. It quotes the guest, so escape it before showing it.
    pub message: String,
}

impl Fault {
    /// A fault whose message is cut to 16 KiB.
    pub fn new(kind: FaultKind, message: impl AsRef<str>) -> Self {
        let message = clip(message.as_ref().trim_end(), MAX_MESSAGE_BYTES).into_owned();
        Self { kind, message }
    }
}

/// A job that could not be done, through no fault of a guest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HostError(String);

impl HostError {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// An error that reads "what: cause".
    pub fn because(what: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self(format!("{what}: {cause:#}"))
    }
}

/// Either side's failure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The guest is to blame.
    #[error(transparent)]
    Guest(#[from] Fault),
    /// The guest is not to blame.
    #[error(transparent)]
    Host(#[from] HostError),
}

/// Makes a guest's fault a value, so that `?` passes on only the host's errors.
#[inline]
pub fn catch_fault<T>(result: Result<T, Error>) -> Result<Result<T, Fault>, HostError> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Guest(fault)) => Ok(Err(fault)),
        Err(Error::Host(error)) => Err(error),
    }
}

/// Stands between a failure's cause and the output that it quotes.
pub const OUTPUT_HEADING: &str = "\nLast output:\n";

/// A failure's message, followed by the end of what the guest printed, if it printed anything.
pub fn with_output(message: &str, output: &str) -> String {
    match output.trim_matches('\n') {
        "" => message.to_owned(),
        output => [message.trim_end(), OUTPUT_HEADING, output].concat(),
    }
}

/// Cuts the middle out of a text that is longer than `limit` bytes, and says how much is gone.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let head = text.floor_char_boundary(limit / 2);
    let tail = text.ceil_char_boundary(text.len() - limit / 2);
    let gone = tail - head;
    Cow::Owned(format!("{} [{gone} bytes left out] {}", &text[..head], &text[tail..]))
}

#[cfg(test)]
mod tests {
    use super::clip;

    #[test]
    fn clipping_keeps_both_ends_and_whole_characters() {
        assert_eq!(clip("short", 5), "short");
        assert_eq!(clip("aéééééz", 4), "a [10 bytes left out] z");
    }
}
