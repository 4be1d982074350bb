//! Random first moves, for players who would otherwise repeat one game.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Fingerprint;

/// Whether episodes between several players begin with random moves. A person's never do.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", parse_err_ty = String, parse_err_fn = unknown_name)]
pub enum Openings {
    /// Once the players are seen to repeat a game.
    #[default]
    Auto,
    /// From the first episode on.
    Always,
    /// Not even if the players repeat a game.
    Never,
}

impl Openings {
    /// After this many episodes in each seat, `Auto` looks for repeats. It looks no further,
    /// since even random players exhaust a small game in the end.
    pub const CHECKS: [u32; 2] = [2, 8];

    /// Whether the first episodes, in order, call for openings: at one of the checks, at most
    /// half of them differ.
    pub fn are_needed(first: &[Fingerprint], players: u32) -> bool {
        let prefixes =
            Self::CHECKS.iter().filter_map(|each| first.get(..(each * players) as usize));
        prefixes.into_iter().any(|it| 2 * it.iter().collect::<HashSet<_>>().len() <= it.len())
    }
}

fn unknown_name(_: &str) -> String {
    "use auto, always or never".into()
}
