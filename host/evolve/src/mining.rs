//! Has the model label each held-in failure.

use roundpen_agent::Trial;
use roundpen_model::Request;
use serde_json::json;

use crate::bench::Bench;
use crate::evidence::{clusters, labels};
use crate::trace::{Trace, verdict};
use crate::{Cluster, Diagnosis, EvolveError, Progress, Report, prompts};

const LABELS_SHOWN: usize = 40;

impl Bench<'_> {
    /// One failure after another, so that each call sees the labels of all before it.
    pub fn mine(
        &self,
        round: u32,
        held_in: &[Trial],
        past: &Report,
    ) -> Result<Vec<Cluster>, EvolveError> {
        let earlier = past.rounds.iter().flat_map(|it| &it.round.clusters);
        let earlier: Vec<_> = earlier.flat_map(|cluster| &cluster.failures).collect();
        let failed: Vec<_> = held_in.iter().filter(|trial| !trial.passed).collect();
        if !failed.is_empty() {
            let what = &format!("Round {round}: labelling");
            (self.progress)(Progress::Began { what, count: failed.len(), unit: "failure" });
        }
        let mut diagnoses = Vec::<Diagnosis>::new();
        for (place, trial) in failed.iter().enumerate() {
            let diagnosis = match failed[..place].iter().position(|other| acted_alike(trial, other))
            {
                Some(twin) => Diagnosis { trial: trial.key.clone(), ..diagnoses[twin].clone() },
                None => {
                    let reply = self.label(trial, earlier.iter().copied().chain(&diagnoses))?;
                    Diagnosis::read(&trial.task, &trial.key, &reply, &verdict(trial))
                }
            };
            diagnoses.push(diagnosis);
            (self.progress)(Progress::Advanced);
        }
        Ok(clusters(&diagnoses))
    }

    fn label<'d>(
        &self,
        trial: &Trial,
        known: impl Iterator<Item = &'d Diagnosis> + Clone,
    ) -> Result<String, EvolveError> {
        let mut causes = labels(known.clone().map(|it| &it.signature.cause));
        let mut mechanisms = labels(known.map(|it| &it.signature.mechanism));
        causes.truncate(LABELS_SHOWN);
        mechanisms.truncate(LABELS_SHOWN);
        let reply = self.ask(|bytes| {
            let trace = Trace::of(trial, bytes);
            let context = json!({ "trace": trace, "causes": causes, "mechanisms": mechanisms });
            let prompt = prompts::render("label.md", context);
            Request::new(format!("label/{}", trial.key), "label", prompt)
        })?;
        Ok(reply.answer().map(|answer| answer.text).unwrap_or_default())
    }
}

/// Outputs are left aside: they hold times, and a replay has to make the same calls.
fn acted_alike(one: &Trial, other: &Trial) -> bool {
    let [ours, theirs] = [one, other].map(|trial| {
        let calls = trial.trajectory.steps.iter().flat_map(|step| &step.tool_calls);
        calls.map(|call| (&call.function_name, &call.arguments))
    });
    one.task == other.task && one.end == other.end && ours.eq(theirs)
}
