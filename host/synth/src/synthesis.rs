//! What a search tells its caller, as it goes and at its end.

use std::path::PathBuf;

use roundpen_arena::Report;
use roundpen_model::Usage;
use serde::Serialize;

use crate::{BaselineResult, Challenge, Conclusion, Origin, PortCheck};

/// The result for one game. This is also the JSON of `roundpen synth`.
#[derive(Clone, Debug, Serialize)]
pub struct Synthesis {
    /// The game, as it was named.
    pub game: String,
    /// The file with the best harness.
    pub harness: PathBuf,
    /// How the search ended.
    #[serde(flatten)]
    pub conclusion: Conclusion,
    /// Why the harness did not hold, if it did not. It quotes guests.
    pub shortfall: Option<String>,
    /// Which budget was spent, if one was.
    pub budget: Option<String>,
    /// Where the best harness came from.
    pub origin: Origin,
    /// The score of `test`.
    pub score: f64,
    /// The best harness on seeds that the search never saw.
    pub test: Report,
    /// In a league, the episodes of `test` against each of its fixed members.
    pub baselines: Vec<BaselineResult>,
    /// How the harness compares with the one that it is a port of.
    pub port: Option<PortCheck>,
    /// All calls for this game, also those before the run was resumed.
    pub usage: Usage,
    /// Real time in this process.
    pub seconds: f64,
    /// The part of it that went into compiling and playing candidates.
    pub evaluation_seconds: f64,
}

/// What a search is doing.
#[derive(Clone, Copy, Debug)]
pub enum SearchProgress<'a> {
    /// It waits for the model.
    Asking,
    /// It evaluates a candidate.
    Evaluating,
    /// It has dealt with a candidate, or with a reply that held none.
    Judged {
        /// The game.
        game: &'a str,
        /// Where the candidate came from.
        origin: &'a Origin,
        /// Its score, if it became a node.
        score: Option<f64>,
        /// The best node's score.
        best: f64,
        /// How a policy compared with the best before it.
        challenge: Option<Challenge>,
        /// What failed, in one line of untrusted text.
        complaint: Option<&'a str>,
    },
    /// It is done with a game.
    Done(&'a Synthesis),
}
