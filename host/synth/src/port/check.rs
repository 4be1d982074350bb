//! What a search records of a port's comparison with its original.

use serde::{Deserialize, Serialize};

use crate::Difference;

/// How a port compares with its original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PortCheck {
    /// The SHA-256 of the original.
    pub original: String,
    /// Whether it gives the same verdicts, or as a policy is no weaker.
    pub accepted: bool,
    /// Why not, in one line.
    pub shortfall: Option<String>,
    /// The verdicts and lists of a checker that were compared.
    pub compared: u64,
    /// Those of them that differ.
    pub differing: u64,
    /// A policy's rewards beside the original's.
    pub rewards: Vec<PairedRewards>,
    /// Some of the places where the two differ.
    pub divergences: Vec<Divergence>,
    /// None unless it is accepted.
    pub speed: Option<Speed>,
}

/// One board on which a port and its original differ. Its texts come from guests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Divergence {
    /// The board, cut to fit a prompt.
    pub observation: String,
    /// The call that both were given, such as `is_legal_action(board, "[4]")`.
    pub call: String,
    /// What the original did.
    pub original: String,
    /// What the port did.
    pub port: String,
}

/// A port's rewards beside its original's, on the same seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairedRewards {
    /// Whether both played against the original, and not against the search's opponents.
    pub head_to_head: bool,
    /// Whether this repeats another comparison without its random openings.
    #[serde(default)]
    pub own_start: bool,
    /// The port's reward less the original's.
    pub difference: Difference,
    /// The loss that the episodes had to rule out.
    pub margin: f64,
    /// Whether the two made the same moves in all of them.
    pub same_moves: bool,
}

/// The two harnesses' calls alone, both in the sandbox, without loading and without the game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// The original's real time over the port's.
    pub speedup: f64,
    /// The original's fuel over the port's, which is the same on every machine.
    pub fuel_ratio: f64,
    /// The boards that both were timed on.
    pub turns: usize,
    /// The original's time for a turn.
    pub original_seconds: f64,
    /// The port's.
    pub port_seconds: f64,
}
