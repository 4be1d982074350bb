//! What a search keeps in its run. Each record's scope is the game's folder name.

use roundpen_arena::{Estimate, Failure, FailureKind, Report};
use roundpen_store::records;
use serde::{Deserialize, Serialize};

use crate::{Difference, PortCheck, SampleEpisode, SeedResult};

/// A candidate. Nodes are numbered from 0 in order of arrival, and change only if
/// they are scored again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Where its code came from.
    pub origin: Origin,
    /// The whole file.
    pub code: String,
    /// Its heuristic, from 0 to 1. In a league, that against the members that are no champions.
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
    /// How a policy compared with the best before it. None under `--paper`, and in other modes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenge: Option<Challenge>,
}

impl Node {
    /// The present version of [`Self::scoring`]. A search that is resumed scores older nodes again.
    pub const SCORING: u32 = 1;

    /// Whether it takes the place of an earlier node as the best.
    pub fn beats(&self, earlier: &Self) -> bool {
        let rank = |node: &Self| (node.ends_search.is_some(), node.score);
        match &self.challenge {
            _ if self.ends_search == Some(SearchEnd::Ported) => earlier.ends_search.is_none(),
            Some(it) => it.verdict.replaces_the_best() && earlier.ends_search.is_none(),
            None => rank(self) > rank(earlier),
        }
    }
}

/// How a policy compared with the node that was the best when it came.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    /// That node. None for the root.
    pub best: Option<u32>,
    /// What was decided.
    pub verdict: Verdict,
    /// Its reward less the best's, on the search's own seeds.
    pub own: Option<Difference>,
    /// The same on seeds that no other pair gets, if it came that far.
    pub fresh: Option<Difference>,
    /// The best's rating plus the last of those differences. The sampler ranks nodes by it.
    pub rating: f64,
}

/// Whether a policy replaces the best, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It is the first that gets through an episode without a failure.
    First,
    /// It earned more on fresh seeds than chance explains.
    Better,
    /// It earned no less after random openings, and more from the game's own start.
    /// [`Challenge::fresh`] is that gain.
    OpensBetter,
    /// It has no failure where the best has one, and earned no less on fresh seeds, or the game
    /// has no lowest reward.
    Mends,
    /// It had the full score on the search's own seeds and on fresh ones.
    FullScore,
    /// It cannot play, or was clearly worse on the search's own seeds.
    Worse,
    /// It fails or is cut off where the best is not, in a game with no lowest reward to weigh that by.
    Fails,
    /// It earned no more on the search's own seeds.
    NoBetter,
    /// The fresh seeds did not show a gain.
    Unconfirmed,
    /// It gained, but clearly loses to the champion with this number.
    LosesTo(u32),
}

impl Verdict {
    /// Whether the policy became the best.
    pub fn replaces_the_best(self) -> bool {
        matches!(
            self,
            Self::First | Self::Better | Self::OpensBetter | Self::Mends | Self::FullScore
        )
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
/// it is `wasted` or a node names it. Its first call has the key `SCOPE/NUMBER/refiner`, and
/// later turns add `#2` and so on. The paper's critic has `SCOPE/NUMBER/critic`.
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
    /// On seeds that no other node gets: its confirmation, or a challenge that showed a failure.
    pub unseen: Option<Report>,
    /// Whether it ended no episode, although the game is known to end.
    pub stalls: bool,
    /// Its failures by reason, counted before they were sampled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// An episode to show the model.
    pub tour: Option<SampleEpisode>,
    /// A policy's episodes on the search's own seeds, by opponent and then by seed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<SeedResult>,
    /// A policy's reward less its parent's, on the episodes in `results` that both played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_parent: Option<Difference>,
    /// How it compares with the harness that it is a port of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<PortCheck>,
}

/// The last test of the node with the same number, on seeds that never reach a prompt or a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinalTest(pub Report);

/// The strength of the node with the same number in a league, from the episodes of its last test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strength(pub Vec<BaselineResult>);

/// A policy's episodes against one of a league's fixed members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineResult {
    /// Such as `mcts:100`, or `opponent 2` for the second that was given.
    pub player: String,
    /// Episodes in which no seat earned more than the policy, and one earned less.
    pub wins: u64,
    /// Those in which all earned the same.
    pub draws: u64,
    /// The others, also those that the game did not end.
    pub losses: u64,
    /// The policy's share of the points, with half a point for a draw.
    pub points: Estimate,
}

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
    /// A node without the full score is as good as the harness that it is a port of.
    Ported,
    /// A node has no fault of its own, but the game breaks too often to tell.
    GameBroken,
    /// No fault was found in a node, but the probes could not have told a wrong checker.
    Inconclusive,
    /// No node has become the best for as many iterations as the search has patience.
    NoProgress,
    /// The iterations are used up.
    Iterations,
    /// A budget is spent, or the replay is at its end.
    Budget,
}

/// The failures that have one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// What went wrong.
    pub kind: FailureKind,
    /// The gist of the first one's message. Of a fault in the game, only that it is one.
    pub words: String,
    /// How many there were.
    pub count: usize,
    /// A few of their actions, each in quotes.
    pub actions: Vec<String>,
}

records!(
    Node = "node",
    Iteration = "iteration",
    Evaluation = "evaluation",
    FinalTest = "test",
    Strength = "strength",
    Conclusion = "conclusion"
);
