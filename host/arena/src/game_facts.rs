//! What trial episodes have shown of a game, kept with it for the built-in players.

use std::sync::OnceLock;

#[derive(Default)]
pub(crate) struct GameFacts {
    pub actions: OnceLock<Result<ActionSource, String>>,
    pub has_secrets: OnceLock<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Listed,
    Sampled,
    /// Found by trial. `is_complete` if the known actions sufficed in the last trial episode.
    Tried {
        is_complete: bool,
    },
}

#[derive(Clone)]
pub(crate) struct ActionSource {
    pub kind: Kind,
    /// Actions that were legal somewhere, to try where the game gives no list.
    pub known: Vec<String>,
}
