//! Random first moves, for players who would otherwise repeat one game.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use roundpen_sandbox::HostError;
use serde::{Deserialize, Serialize};

use crate::random_rollout::random_trail;
use crate::trial::Trial;
use crate::{Fingerprint, Game, PlayerFactory, Referee};

/// The most moves in an opening.
const LONGEST: u64 = 4;
/// An opening is at most this part of a random episode, so that the players still decide it.
const PART: u64 = 3;

/// Whether episodes between several players begin with random moves. A person's never do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Openings {
    /// Once the players are seen to repeat a game.
    #[default]
    Auto,
    /// From the first episode on.
    Always,
    /// Whatever repeats.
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

impl fmt::Display for Openings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Openings {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = [Self::Auto, Self::Always, Self::Never].into_iter();
        all.find(|it| it.to_string() == name).ok_or("use auto, always or never".into())
    }
}

/// Whether neither the game nor this contestant leaves anything to chance, so that an opponent
/// could learn its games by heart.
pub fn repeats_itself(
    game: &Game,
    contestant: &dyn PlayerFactory,
    steps: u64,
) -> Result<bool, HostError> {
    let players = game.description().players;
    let mut seats: Vec<_> = (0..players).map(|_| contestant.mover()).collect();
    let mut movers: Vec<_> = seats.iter_mut().map(|mover| &mut **mover as _).collect();
    let mut referee = Referee::new(game, steps, false);
    let mut play = |seed| referee.play(seed, false, &mut movers).map(|it| it.fingerprint());
    let first = play(0)?;
    Ok(play(1)? == first && play(2)? == first)
}

/// Legal first moves for the episode with this seed. Episodes with the same `number` get the
/// same ones, as far as the game's own chance allows.
pub(crate) fn opening(
    trial: &mut Trial,
    game: &Game,
    seed: u64,
    number: u64,
) -> Result<Vec<String>, HostError> {
    let mut moves = random_trail(trial, game, seed, number, LONGEST * PART)?;
    moves.truncate(moves.len() / PART as usize);
    Ok(moves)
}
