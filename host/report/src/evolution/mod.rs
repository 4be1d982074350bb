//! Runs of `roundpen evolve`.

mod candidate;
mod lineage;
mod overview;

pub use candidate::CandidateView;
pub use overview::EvolutionView;
use roundpen_evolve::{AuditTrail, Candidate, Decision, Setup};
use roundpen_store::Run;

use crate::View;
use crate::error::Result;
use crate::page::{Cell, Tone};
use crate::report::{About, Contents};
use crate::trials::Trials;

pub(crate) struct Evolution {
    /// None until the run is set up.
    report: Option<AuditTrail>,
    trials: Trials,
}

impl Evolution {
    pub fn read(run: &Run) -> Result<Self> {
        let report = run.get::<Setup>("", 0)?.map(|_| AuditTrail::read(run)).transpose()?;
        Ok(Self { report, trials: Trials::read(run)? })
    }
}

impl Contents for Evolution {
    fn addresses(&self, run: &Run) -> Result<Vec<String>> {
        let candidates = self.report.iter().flat_map(AuditTrail::candidates);
        Ok(candidates.map(|it| address(&it.id)).chain(self.trials.addresses(run)?).collect())
    }

    fn overview(&self, _: &Run, about: &About) -> Result<View> {
        Ok(match &self.report {
            Some(report) => View::Evolution(EvolutionView::of(report, &self.trials, about).into()),
            None => View::Empty { run: about.clone() },
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let Some(report) = &self.report else { return Ok(None) };
        let id = match address {
            "best" => &report.best().id,
            _ => address.strip_prefix("candidate ").unwrap_or(address),
        };
        match report.candidates().position(|it| it.id == id) {
            Some(index) => {
                let view = CandidateView::read(run, report, &self.trials, index)?;
                Ok(Some(View::Candidate(view.into())))
            }
            None => self.trials.view(run, address),
        }
    }
}

fn address(id: &str) -> String {
    format!("candidate {id}")
}

fn link(id: &str) -> Cell {
    Cell::from(id).link(address(id))
}

fn tone(candidate: &Candidate) -> Tone {
    match candidate.decision {
        Decision::Promoted | Decision::Merged | Decision::Superseded => Tone::Good,
        Decision::Rejected => Tone::Bad,
        Decision::Pending => Tone::Open,
    }
}

fn share(passes: u32, trials: u32) -> Option<f64> {
    (trials > 0).then(|| f64::from(passes) / f64::from(trials))
}
