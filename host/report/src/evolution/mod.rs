//! Runs of `roundpen evolve`.

pub(crate) mod candidate;
mod lineage;
pub(crate) mod overview;

use candidate::{CandidateView, address};
use overview::EvolutionView;
use roundpen_evolve::{AuditTrail, Setup};
use roundpen_store::Run;

use crate::about::About;
use crate::address::Aliases;
use crate::error::Result;
use crate::trials::StoredTrials;
use crate::view::{Contents, View};

pub(crate) struct Evolution {
    /// None until the run is set up.
    trail: Option<AuditTrail>,
    trials: StoredTrials,
}

impl Evolution {
    pub fn read(run: &Run) -> Result<Self> {
        let trail = run.get::<Setup>("", 0)?.map(|_| AuditTrail::read(run)).transpose()?;
        Ok(Self { trail, trials: StoredTrials::read(run)? })
    }
}

impl Contents for Evolution {
    fn addresses(&self, run: &Run) -> Result<Vec<String>> {
        let candidates = self.trail.iter().flat_map(AuditTrail::candidates);
        Ok(candidates.map(|it| address(&it.id)).chain(self.trials.addresses(run)?).collect())
    }

    fn overview(&self, _: &Run, about: &About) -> Result<Option<View>> {
        Ok(self.trail.as_ref().map(|it| View::new(EvolutionView::of(it, &self.trials, about))))
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let Some(trail) = &self.trail else { return Ok(None) };
        let id = match address {
            "best" => &trail.best().id,
            _ => address.strip_prefix("candidate ").unwrap_or(address),
        };
        match trail.candidates().position(|it| it.id == id) {
            Some(at) => Ok(Some(View::new(CandidateView::read(run, trail, &self.trials, at)?))),
            None => self.trials.view(run, address),
        }
    }

    fn aliases(&self) -> Aliases {
        let mut aliases = self.trials.aliases();
        aliases.add_noun("", "candidate", &[""]);
        self.trail.iter().for_each(|it| aliases.add("best".into(), address(&it.best().id)));
        aliases
    }
}
