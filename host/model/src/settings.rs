//! How to reach a model.

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use crate::{Header, ModelError, ModelSpec, Prices, Provider};

/// Where notes for the user go. They quote servers and programs, so escape them for a terminal.
pub type Notes = Arc<dyn Fn(&str) + Send + Sync>;

/// How to reach a model. A backend of your own heeds only the prices.
#[derive(Clone, Default)]
pub struct Settings {
    /// Needed for a budget for cost.
    pub prices: Option<Prices>,
    /// In place of the provider's own address. It may hold a user name and a password.
    pub base_url: Option<String>,
    /// The same for one provider's models alone. It comes before `base_url`.
    pub base_urls: Vec<(Provider, String)>,
    /// In place of the provider's environment variable. An empty one is no key.
    pub key: Option<String>,
    /// Sent with every request. One that holds a credential takes the key's place.
    pub headers: Vec<Header>,
    /// Keys and values, such as `temperature` and `0.2`. The last of a key counts.
    pub options: Vec<(String, String)>,
    /// The longest silence of a server, or run of a program. Ten minutes by default.
    pub timeout: Option<Duration>,
    /// Attempts after the first. By default 8 for a provider and 2 for a program.
    pub retries: Option<u32>,
    /// The most requests at once.
    pub max_in_flight: Option<NonZeroU32>,
    /// The most requests in any minute, retries included.
    pub max_per_minute: Option<NonZeroU32>,
    /// Told why a call is retried, and when, on the thread that made the call.
    pub notes: Option<Notes>,
}

/// Shows no field, since the key, the addresses, the headers and the options may all hold secrets.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

impl Settings {
    /// Refuses settings that would send a key or a prompt to a server that it is not meant for,
    /// if they were used for all these models.
    pub fn check_shared_by<'a>(
        &self,
        models: impl IntoIterator<Item = &'a ModelSpec>,
    ) -> Result<(), ModelError> {
        let providers = Vec::from_iter(models.into_iter().filter_map(ModelSpec::provider));
        let unused = self.base_urls.iter().find(|(it, _)| !providers.contains(it));
        let unnamed = providers.iter().find(|it| self.base_url_of(**it).is_none());
        if let (Some((unused, _)), Some(unnamed)) = (unused, unnamed) {
            return Err(ModelError::Refused(format!(
                "--base-url names {unused}, which no model is of. Did you mean {unnamed}=URL?"
            )));
        }
        let mut named = self.headers.iter().filter_map(|it| it.provider);
        let unused = named.find(|it| !providers.contains(it));
        let unnamed = providers.iter().find(|it| self.headers_of(**it).next().is_none());
        if let (Some(unused), Some(unnamed)) = (unused, unnamed) {
            return Err(ModelError::Refused(format!(
                "--model-header names {unused}, which no model is of. Did you mean {unnamed}?"
            )));
        }
        let providers = providers.iter().map(|it| it.to_string());
        let providers = Vec::from_iter(BTreeSet::from_iter(providers));
        let all = providers.join(" and ");
        let why = match (&self.base_url, &self.key) {
            _ if providers.len() < 2 => return Ok(()),
            _ if self.headers.iter().any(|it| it.provider.is_none()) => format!(
                "a bare --model-header would go to {all}. Say whose it is: '{}=NAME: VALUE'",
                providers[0]
            ),
            (None, None) => return Ok(()),
            (Some(_), _) => {
                let flags =
                    Vec::from_iter(providers.iter().map(|it| format!("--base-url {it}=URL")));
                format!(
                    "a bare --base-url would get the keys of {all}. Say whose server it is: {}",
                    flags.join(" or ")
                )
            }
            (_, Some(_)) => format!("one key would go to {all}: set their variables instead"),
        };
        Err(ModelError::Refused(why))
    }

    pub(crate) fn headers_of(&self, provider: Provider) -> impl Iterator<Item = &Header> {
        self.headers.iter().filter(move |it| it.provider.is_none_or(|only| only == provider))
    }

    pub(crate) fn base_url_of(&self, provider: Provider) -> Option<&str> {
        let own = self.base_urls.iter().find(|(it, _)| *it == provider).map(|(_, url)| url);
        own.or(self.base_url.as_ref()).map(String::as_str)
    }
}
