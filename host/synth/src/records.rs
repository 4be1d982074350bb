//! What a search keeps in its run. Each record's scope is the game's folder name.

use roundpen_arena::{Failure, Report};
use roundpen_store::records;
use serde::{Deserialize, Serialize};

use crate::SampleEpisode;

/// A candidate. Nodes are numbered from 0 in order of arrival, and change only if
/// they are scored again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Where its code came from.
    pub origin: Origin,
    /// The whole file.
    pub code: String,
    /// The heuristic that the sampler sees, from 0 to 1.
    pub score: f64,
    /// Whether it ended any episode.
    pub finishes: bool,
    /// Set if the search need go no further.
    pub ends_search: Option<SearchEnd>,
    /// For a start that was added on a resume, the iterations begun by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joined_after: Option<u32>,
    /// The version of the rules that gave it its score.
    #[serde(default)]
    pub scoring: u32,
}

impl Node {
    /// The present version of [`Self::scoring`]. A search that is resumed scores older nodes again.
    pub const SCORING: u32 = 1;

    /// Whether it takes the place of an earlier node as the best.
    pub fn beats(&self, earlier: &Self) -> bool {
        (self.ends_search.is_some(), self.score) > (earlier.ends_search.is_some(), earlier.score)
    }
}

/// Where a [`Node`] came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The functions with no bodies.
    Stub,
    /// The harness that the user gave to start from.
    Given,
    /// The solved harness of this variant of the same game.
    Sibling(String),
    /// The reply in the [`Iteration`] with this number.
    Iteration(u32),
}

/// One refinement, numbered from 1. It is recorded before its calls are made, and is over once
/// it is `wasted` or a node names it. Its calls have the keys `SCOPE/NUMBER/critic` and
/// `SCOPE/NUMBER/refiner`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Iteration {
    /// The node that is refined.
    pub parent: u32,
    /// Why the reply added no node, if it added none.
    pub wasted: Option<String>,
}

/// How the node with the same number fared. Its reports keep only a sample of their failures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The steps that earlier nodes failed, and that this one fails too.
    pub repeated: Vec<Failure>,
    /// On the search's own seeds.
    pub report: Report,
    /// Its confirmation, on seeds that no other node gets, if it had come that far.
    pub unseen: Option<Report>,
    /// Whether it ended no episode, although the game is known to end.
    pub stalls: bool,
    /// An episode to show the model.
    pub tour: Option<SampleEpisode>,
    /// A policy's episodes on the search's own seeds, by opponent and then by seed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<SeedResult>,
    /// A policy's reward less its parent's, on the episodes in `results` that both played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_parent: Option<Difference>,
}

/// How one episode ended for a policy. Two nodes' results are a pair if seed and opponent agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeedResult {
    /// The seed that the game was given. With several players, the seat is `seed % players`.
    pub seed: u64,
    /// The league's member in the other seats, such as `mcts:100` or `node 3`. None outside a league.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opponent: Option<String>,
    /// In the game's own units. None unless the game itself ended the episode.
    pub reward: Option<f64>,
}

/// The mean difference between two policies' rewards on the same episodes, in the game's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Above 0 if the first policy earned more.
    pub mean: f64,
    /// The standard error of `mean`.
    pub error: f64,
    /// The number of pairs.
    pub episodes: u64,
}

/// The last test of the node with the same number, on seeds that never reach a prompt or a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalTest(pub Report);

/// How a search last ended. Its number is 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    /// Why it went no further.
    pub stop: SearchEnd,
    /// Whether the best node held on unseen seeds.
    pub held: bool,
    /// The best node's number.
    pub best: u32,
    /// Iterations that are over.
    pub iterations: u32,
    /// Nodes, the root included.
    pub nodes: u32,
}

/// Why a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SearchEnd {
    /// A node has the full score.
    Solved,
    /// A node has no fault of its own, but the game breaks too often to tell.
    GameBroken,
    /// No fault was found in a node, but the probes could not have told a wrong checker.
    Inconclusive,
    /// The best score has not risen for as many iterations as the search has patience.
    NoProgress,
    /// The iterations are used up.
    Iterations,
    /// A budget is spent, or the replay is at its end.
    Budget,
}

records!(
    Node = "node",
    Iteration = "iteration",
    Evaluation = "evaluation",
    FinalTest = "test",
    Conclusion = "conclusion"
);
