//! What a check of a game comes to.

use roundpen_sandbox::Fault;
use serde::Serialize;
use strum::Display;

/// What every game must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Promise {
    /// The same seed and actions give the same episode, in any instance.
    Repeatable,
    /// Observing, and playing on a copy, change nothing.
    IndependentCopies,
    /// The listed actions are exactly the accepted ones.
    ExactList,
    /// No input makes it crash, loop or break its own description.
    NeverCrashes,
    /// States that look the same to a player have the same list and the same verdicts,
    /// except for rejections that are marked as hidden.
    KeepsSecrets,
}

/// A broken promise, and how to get there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// Which one.
    pub promise: Promise,
    /// What happened.
    pub message: String,
    /// The episode's seed.
    pub seed: u64,
    /// The actions played before it.
    pub actions: Vec<String>,
}

/// How far a check got, and the first violation if it met one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Conformance {
    /// States examined. Few, in a game that neither lists its actions nor shows examples of them.
    pub states: u64,
    /// Actions tried in those states.
    pub attempts: u64,
    /// Legal actions played. With none, the check says little.
    pub moves: u64,
    /// Episodes that were played to their end.
    pub finished_episodes: u64,
    /// Whether it listed its actions in any state.
    pub lists_actions: bool,
    /// Whether it copies its state.
    pub copies_state: bool,
    /// Whether it rejected nonsense at the first turn of every episode.
    pub rejects_nonsense: bool,
    /// None if it kept every promise.
    pub violation: Option<Violation>,
}

impl Conformance {
    /// The result for a game that does not compile or start.
    pub fn of_fault(fault: &Fault) -> Self {
        let (promise, message) = (Promise::NeverCrashes, fault.to_string());
        Self {
            violation: Some(Violation { promise, message, seed: 0, actions: vec![] }),
            ..Self::default()
        }
    }
}
