use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The user's `--game-option KEY=VALUE` pairs. A key that the game never asks for is an error.
#[derive(Debug, Default)]
pub struct Options {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl Options {
    /// Options from pairs. Of two with the same key, the later wins.
    pub fn new(given: Vec<(String, String)>) -> Self {
        Self { given, known: Vec::new() }
    }

    /// The value of `key`, or `default` if the user gave none.
    pub fn get<T: FromStr<Err: Display>>(
        &mut self,
        key: &'static str,
        default: T,
    ) -> Result<T, String> {
        self.known.push(key);
        match self.given.iter().rfind(|(given, _)| given == key) {
            Some((_, value)) => value.parse().map_err(|error| format!("{key}={value}: {error}")),
            None => Ok(default),
        }
    }

    /// As [`get`](Self::get), for a count that must lie in `range`.
    pub fn get_within(
        &mut self,
        key: &'static str,
        default: usize,
        range: RangeInclusive<usize>,
    ) -> Result<usize, String> {
        let count = self.get(key, default)?;
        if !range.contains(&count) {
            return Err(format!(
                "{key} must be from {} to {}, not {count}",
                range.start(),
                range.end()
            ));
        }
        Ok(count)
    }

    pub(crate) fn refuse_unknown(&self) -> Result<(), String> {
        match self.given.iter().find(|(key, _)| !self.known.contains(&key.as_str())) {
            None => Ok(()),
            Some((key, _)) if self.known.is_empty() => {
                Err(format!("there is no option `{key}`; this game has none"))
            }
            Some((key, _)) => {
                Err(format!("there is no option `{key}`; this game has {}", self.known.join(", ")))
            }
        }
    }
}
