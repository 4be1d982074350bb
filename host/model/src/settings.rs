//! How to reach a model.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use crate::Prices;

/// How to reach a model. A backend of your own heeds only the prices.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Needed for a budget for cost.
    pub prices: Option<Prices>,
    /// In place of the provider's own address. It may hold a user name and a password.
    pub base_url: Option<Secret>,
    /// In place of the provider's environment variable. An empty one is no key.
    pub key: Option<Secret>,
    /// Keys and values, such as `temperature` and `0.2`. The last of a key counts.
    pub options: Vec<(String, String)>,
    /// For each attempt. Ten minutes by default.
    pub timeout: Duration,
    /// Attempts after the first. By default 8 for a provider and 2 for a program.
    pub retries: Option<u32>,
    /// The most requests at once.
    pub max_in_flight: Option<NonZeroU32>,
    /// The most requests in any minute, retries included.
    pub max_per_minute: Option<NonZeroU32>,
    /// Told why a call is retried, and when.
    pub notes: Option<Notes>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            prices: None,
            base_url: None,
            key: None,
            options: Vec::new(),
            timeout: Duration::from_secs(600),
            retries: None,
            max_in_flight: None,
            max_per_minute: None,
            notes: None,
        }
    }
}

/// Text that `Debug` does not show.
#[derive(Clone)]
pub struct Secret(pub(crate) String);

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secret").finish_non_exhaustive()
    }
}

/// Where notes for the user go. They quote servers and programs, so escape them for a terminal.
#[derive(Clone)]
pub struct Notes(Arc<dyn Fn(&str) + Send + Sync>);

impl Notes {
    /// `show` runs on the thread that made the call.
    pub fn new(show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(show))
    }

    pub(crate) fn show(&self, note: &str) {
        self.0(note);
    }
}

impl fmt::Debug for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Notes").finish_non_exhaustive()
    }
}
