//! A run of any kind, and its addresses.

use std::path::Path;

use roundpen_store::Run;

use crate::about::About;
use crate::address::Aliases;
use crate::error::{ReportError, Result};
use crate::view::{Contents, EmptyView, View};
use crate::{evolution, matches, search, trials};

/// A run as it stood when it was opened. A process that is writing it goes on undisturbed.
pub struct RunReport {
    run: Run,
    about: About,
    contents: Box<dyn Contents>,
}

impl RunReport {
    /// Opens the run in a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let run = Run::snapshot(folder)?;
        let (command, settings) = run.origin()?;
        let contents: Box<dyn Contents> = match command.as_str() {
            "synth" => Box::new(search::Searches::read(&run, &settings)?),
            "evolve" => Box::new(evolution::Evolution::read(&run)?),
            "play" => Box::new(matches::Matches::read(&run, &settings)?),
            "agent" => Box::new(trials::StoredTrials::read(&run)?),
            _ => return Err(ReportError::UnknownCommand(command)),
        };
        let about = About { command, models: run.models()?, usage: run.spent("")?, settings };
        Ok(Self { run, about, contents })
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        self.run.folder()
    }

    /// The addresses of all parts but the overview, with the most important first.
    pub fn addresses(&self) -> Result<Vec<String>> {
        self.contents.addresses(&self.run)
    }

    /// What the run has at an address. The overview's address is the empty string.
    pub fn view(&self, address: &str) -> Result<View> {
        if address.is_empty() {
            let overview = self.contents.overview(&self.run, &self.about)?;
            return Ok(overview.unwrap_or_else(|| View::new(EmptyView { run: self.about.clone() })));
        }
        match self.contents.view(&self.run, address)? {
            Some(view) => Ok(view),
            None => Err(ReportError::NotFound { address: address.into(), advice: self.advice()? }),
        }
    }

    pub(crate) fn aliases(&self) -> Aliases {
        self.contents.aliases()
    }

    fn advice(&self) -> Result<String> {
        Ok(match &self.addresses()?[..] {
            [] => "It has recorded nothing yet.".into(),
            [only] => format!("It has only `{only}`."),
            [first, .., last] => {
                format!("Name something that it has, such as `{first}` or `{last}`.")
            }
        })
    }
}
