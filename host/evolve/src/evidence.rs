//! Failures by signature, and the ranked clusters that a proposer gets. Nothing here names an edit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use roundpen_runtime::clip;
use serde::{Deserialize, Serialize};

use crate::fields::{field, label};

const UNLABELLED: &str = "unlabelled";
const NOTE_BYTES: usize = 400;

/// What the agent's behaviour had to do with a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It caused the failure.
    RootCause,
    /// It was one cause among others.
    Contributor,
    /// The trace does not tell.
    Unknown,
    /// It cost effort, and something else caused the failure.
    NonTerminalFriction,
    /// The agent got over it.
    RecoveredFriction,
}

/// How far any harness could help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addressable {
    /// The task is too hard for the model, or chance decided.
    Low = 1,
    /// Other habits might have been enough.
    Medium = 2,
    /// Other habits would have been.
    High = 4,
}

/// Failures with equal signatures form a cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature {
    /// Why the verifier gave no pass.
    pub cause: String,
    /// What the mechanism had to do with that.
    pub status: Status,
    /// What the agent did.
    pub mechanism: String,
}

/// One failed trial, as the model labelled it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// A held-in task.
    pub task: String,
    /// The trial's key.
    pub trial: String,
    /// Its labels.
    pub signature: Signature,
    /// How far a harness could help.
    pub addressable: Addressable,
    /// What the trace shows, in a sentence.
    pub symptom: String,
    /// What the verifier found.
    pub evidence: String,
}

/// The failures with one signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cluster {
    /// What they share.
    pub signature: Signature,
    /// How many tasks they are of.
    pub tasks: usize,
    /// Support times how far an edit could help. Clusters are ranked by it.
    pub priority: u32,
    /// Each task's first failure comes before any task's second.
    pub failures: Vec<Diagnosis>,
}

impl Diagnosis {
    /// Takes what a labeller's reply has. `verdict` stands in for missing evidence.
    pub(crate) fn read(task: &str, trial: &str, reply: &str, verdict: &str) -> Self {
        let labelled = |name| field(reply, name).map(|it| label(&it)).filter(|it| !it.is_empty());
        let note = |text: &str| clip(&text.replace('\n', " "), NOTE_BYTES).into_owned();
        let status = labelled("status").and_then(|it| serde_json::from_value(it.into()).ok());
        let reach = labelled("addressable").and_then(|it| serde_json::from_value(it.into()).ok());
        let signature = Signature {
            cause: labelled("cause").unwrap_or(UNLABELLED.into()),
            status: status.unwrap_or(Status::Unknown),
            mechanism: labelled("mechanism").unwrap_or(UNLABELLED.into()),
        };
        Self {
            task: task.into(),
            trial: trial.into(),
            signature,
            addressable: reach.unwrap_or(Addressable::Medium),
            symptom: note(&field(reply, "symptom").unwrap_or_default()),
            evidence: note(field(reply, "evidence").as_deref().unwrap_or(verdict)),
        }
    }

    fn weight(&self) -> u32 {
        let relevance = match self.signature.status {
            Status::RootCause => 8,
            Status::Contributor => 5,
            Status::Unknown => 2,
            Status::NonTerminalFriction | Status::RecoveredFriction => 1,
        };
        relevance * self.addressable as u32
    }
}

/// Groups failures by exact match, with the most promising cluster first.
pub(crate) fn clusters(failures: &[Diagnosis]) -> Vec<Cluster> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for failure in failures {
        groups.entry(&failure.signature).or_default().push(failure.clone());
    }
    let cluster = |(signature, failures): (&Signature, Vec<Diagnosis>)| {
        let mut tasks = BTreeSet::new();
        let (first, again): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failure| tasks.insert(failure.task.clone()));
        // A habit that shows on another task is better support than one more repeat.
        let weight = |failures: &[Diagnosis]| failures.iter().map(Diagnosis::weight).sum::<u32>();
        let priority = 2 * weight(&first) + weight(&again);
        let failures = [first, again].concat();
        Cluster { signature: signature.clone(), tasks: tasks.len(), priority, failures }
    };
    let mut clusters: Vec<_> = groups.into_iter().map(cluster).collect();
    clusters.sort_by_key(|cluster| Reverse(cluster.priority));
    clusters
}

/// How often each label has been given.
#[derive(Default)]
pub(crate) struct LabelCounts(BTreeMap<String, usize>);

impl LabelCounts {
    pub fn count(&mut self, label: &str) {
        if label != UNLABELLED {
            *self.0.entry(label.into()).or_default() += 1;
        }
    }

    /// The commonest first, and equally common ones by name.
    pub fn commonest(&self, most: usize) -> Vec<&String> {
        let mut ranked: Vec<_> = self.0.iter().map(|(it, count)| (Reverse(count), it)).collect();
        ranked.sort_unstable();
        ranked.into_iter().take(most).map(|(_, label)| label).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(task: &str, mechanism: &str, status: &str, addressable: &str) -> Diagnosis {
        let reply = serde_json::json!({
            "cause": "wrong output", "mechanism": mechanism,
            "status": status, "addressable": addressable,
        });
        Diagnosis::read(task, "", &reply.to_string(), "1 test failed")
    }

    #[test]
    fn clusters_match_exactly_and_rank_by_support_and_by_what_an_edit_could_do() {
        let failures = [
            failure("a", "too hard", "root_cause", "low"),
            failure("b", "too hard", "root_cause", "low"),
            failure("c", "too hard", "root_cause", "low"),
            failure("d", "gave up", "root_cause", "high"),
            failure("d", "gave up", "root_cause", "high"),
            failure("e", "Never checked", "Root cause", "HIGH"),
            failure("f", "never-checked", "root_cause", "high"),
            failure("g", "never checked", "recovered_friction", "high"),
        ];
        let clusters = clusters(&failures);
        let ranked: Vec<_> =
            clusters.iter().map(|it| (&*it.signature.mechanism, it.failures.len())).collect();
        let wanted = [("never_checked", 2), ("gave_up", 2), ("too_hard", 3), ("never_checked", 1)];
        assert_eq!(ranked, wanted);
    }

    #[test]
    fn a_useless_reply_leaves_a_failure_with_the_verifiers_words_and_no_label_to_reuse() {
        let failure = Diagnosis::read("a", "", "I cannot tell {", "1 test failed");
        assert_eq!(
            (failure.signature.status, &*failure.evidence),
            (Status::Unknown, "1 test failed")
        );
        let mut counts = LabelCounts::default();
        ["c", "b", &failure.signature.cause, "a", "c"].iter().for_each(|it| counts.count(it));
        assert_eq!(counts.commonest(9), ["c", "a", "b"]);
        assert_eq!(counts.commonest(2), ["c", "a"]);
    }
}
