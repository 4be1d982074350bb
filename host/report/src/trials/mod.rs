//! An agent's trials, in runs of `roundpen agent` and of `roundpen evolve`.

mod overview;
mod trial;

use std::collections::BTreeMap;

pub use overview::TrialsView;
use roundpen_agent::{Batch, Trial};
use roundpen_store::Run;
pub use trial::TrialView;

use crate::View;
use crate::error::Result;
use crate::page::{Cell, Tone};
use crate::report::{About, Contents};

/// In the order of their keys, and without their trajectories.
pub(crate) struct Trials(pub Batch);

impl Trials {
    pub fn read(run: &Run) -> Result<Self> {
        let trials = run.scopes::<Trial>()?.into_iter().map(|key| {
            let mut trial: Trial = run.require(&key, 0)?;
            trial.trajectory.steps = Vec::new();
            trial.trajectory.subagent_trajectories = Vec::new();
            Ok(trial)
        });
        let trials = trials.collect::<Result<Vec<_>>>()?;
        let fault = trials.iter().find_map(Trial::fault).cloned();
        Ok(Self(Batch { trials, fault, broken: Vec::new() }))
    }

    /// By task, those whose keys start with `prefix`.
    pub fn by_task(&self, prefix: &str) -> BTreeMap<&str, Vec<&Trial>> {
        let mut tasks = BTreeMap::<_, Vec<_>>::new();
        for trial in self.0.trials.iter().filter(|trial| trial.key.starts_with(prefix)) {
            tasks.entry(trial.task.as_str()).or_default().push(trial);
        }
        // So that the tenth repeat follows the ninth.
        tasks.values_mut().for_each(|trials| trials.sort_by_key(|trial| trial.key.len()));
        tasks
    }
}

impl Contents for Trials {
    fn addresses(&self, _: &Run) -> Result<Vec<String>> {
        let mut trials: Vec<_> = self.0.trials.iter().collect();
        trials.sort_by_key(|trial| trial.passed);
        Ok(trials.into_iter().map(|trial| address(&trial.key)).collect())
    }

    fn overview(&self, _: &Run, about: &About) -> Result<View> {
        Ok(match self.0.trials.is_empty() {
            true => View::Empty { run: about.clone() },
            false => View::Trials(TrialsView::of(self, about).into()),
        })
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let key = ["trial ", "episode "].iter().find_map(|noun| address.strip_prefix(noun));
        let trial = run.get(key.unwrap_or(address), 0)?;
        Ok(trial.map(|trial| View::Trial(TrialView(trial).into())))
    }
}

pub(crate) fn address(key: &str) -> String {
    format!("trial {key}")
}

/// A trial's result, as a link to it.
pub(crate) fn mark(key: &str, passed: bool) -> Cell {
    Cell::from(if passed { "pass" } else { "fail" }).tone(Tone::of(passed)).link(address(key))
}
