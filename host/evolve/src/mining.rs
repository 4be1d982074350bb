//! Has the model label each held-in failure.

use std::collections::HashMap;

use roundpen_agent::{BatchError, Trial};
use roundpen_model::Request;
use serde_json::json;

use crate::evidence::{LabelCounts, clusters};
use crate::evolver::Evolver;
use crate::trace::{PROMPTS, trace, verdict};
use crate::{AuditTrail, Cluster, Diagnosis, Progress};

const LABELS_SHOWN: usize = 40;

#[derive(Default)]
struct Labels {
    causes: LabelCounts,
    mechanisms: LabelCounts,
}

impl Labels {
    fn count(&mut self, Diagnosis { signature, .. }: &Diagnosis) {
        self.causes.count(&signature.cause);
        self.mechanisms.count(&signature.mechanism);
    }
}

impl Evolver<'_> {
    /// Labels one failure after another, so that each call sees the labels of all before it.
    pub fn mine(
        &self,
        round: u32,
        held_in: &[Trial],
        past: &AuditTrail,
    ) -> Result<Vec<Cluster>, BatchError> {
        let mut known = Labels::default();
        let earlier = past.rounds.iter().flat_map(|it| &it.round.clusters);
        earlier.flat_map(|cluster| &cluster.failures).for_each(|it| known.count(it));
        let failed: Vec<_> = held_in.iter().filter(|trial| !trial.passed).collect();
        if !failed.is_empty() {
            let what = &format!("Round {round}: labelling");
            (self.progress)(Progress::Began { what, count: failed.len(), unit: "failure" });
        }
        let mut diagnoses = Vec::<Diagnosis>::new();
        let mut labelled = HashMap::<&str, Vec<usize>>::new();
        for (place, trial) in failed.iter().enumerate() {
            let same_task = labelled.entry(&trial.task).or_default();
            let diagnosis = match same_task.iter().find(|&&at| acted_alike(trial, failed[at])) {
                Some(&twin) => Diagnosis { trial: trial.key.clone(), ..diagnoses[twin].clone() },
                None => {
                    same_task.push(place);
                    let reply = self.label(trial, &known)?;
                    Diagnosis::read(&trial.task, &trial.key, &reply, &verdict(trial))
                }
            };
            known.count(&diagnosis);
            diagnoses.push(diagnosis);
            (self.progress)(Progress::Advanced);
        }
        Ok(clusters(&diagnoses))
    }

    fn label(&self, trial: &Trial, known: &Labels) -> Result<String, BatchError> {
        let [causes, mechanisms] =
            [&known.causes, &known.mechanisms].map(|it| it.commonest(LABELS_SHOWN));
        let reply = self.ask(|bytes| {
            let trace = trace(trial, bytes);
            let context = json!({ "trace": trace, "causes": causes, "mechanisms": mechanisms });
            let prompt = PROMPTS.render("label.md", context);
            Request::new(format!("label/{}", trial.key), "label", prompt)
        })?;
        Ok(reply.answer().map(|answer| answer.text).unwrap_or_default())
    }
}

/// Compares tool calls and not their outputs, which hold times and so would differ in a replay.
fn acted_alike(one: &Trial, other: &Trial) -> bool {
    let [ours, theirs] = [one, other].map(|trial| {
        let calls = trial.trajectory.steps.iter().flat_map(|step| &step.tool_calls);
        calls.map(|call| (&call.function_name, &call.arguments))
    });
    one.end == other.end && ours.eq(theirs)
}
