//! An agent's trials, in runs of `roundpen agent` and of `roundpen evolve`.

pub(crate) mod overview;
pub(crate) mod trial;

use std::collections::BTreeMap;

use overview::TrialsView;
use roundpen_agent::{Batch, Summary, Trial};
use roundpen_store::Run;
use trial::{TrialView, address, reason};

use crate::about::About;
use crate::address::Aliases;
use crate::error::Result;
use crate::view::{Contents, View};

/// A run's trials in the order of their keys, without their trajectories.
pub(crate) struct StoredTrials(pub Batch);

impl StoredTrials {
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

    /// The trials whose keys start with `prefix`, by task.
    pub fn by_task(&self, prefix: &str) -> BTreeMap<&str, Vec<&Trial>> {
        let mut tasks = BTreeMap::<_, Vec<_>>::new();
        for trial in self.0.trials.iter().filter(|trial| trial.key.starts_with(prefix)) {
            tasks.entry(trial.task.as_str()).or_default().push(trial);
        }
        // Keys sort as text, which would put the tenth repeat before the second.
        tasks.values_mut().for_each(|trials| trials.sort_by_key(|trial| trial.key.len()));
        tasks
    }
}

impl Contents for StoredTrials {
    fn addresses(&self, _: &Run) -> Result<Vec<String>> {
        let mut trials: Vec<_> = self.0.trials.iter().collect();
        trials.sort_by_key(|trial| trial.passed);
        Ok(trials.into_iter().map(|trial| address(&trial.key)).collect())
    }

    fn overview(&self, _: &Run, about: &About) -> Result<Option<View>> {
        let summary = Summary::of(self.by_task("").into_keys(), &self.0);
        let reasons = self.0.trials.iter().filter_map(|it| Some((it.key.clone(), reason(it)?)));
        let view = TrialsView { summary, reasons: reasons.collect(), run: about.clone() };
        Ok((!self.0.trials.is_empty()).then(|| View::new(view)))
    }

    fn view(&self, run: &Run, address: &str) -> Result<Option<View>> {
        let key = ["trial ", "episode "].iter().find_map(|noun| address.strip_prefix(noun));
        let trial = run.get(key.unwrap_or(address), 0)?;
        Ok(trial.map(|trial| View::new(TrialView { trial })))
    }

    fn aliases(&self) -> Aliases {
        let mut aliases = Aliases::default();
        aliases.add_noun("", "trial", &["episode", ""]);
        aliases
    }
}
