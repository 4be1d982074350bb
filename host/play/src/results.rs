//! What matches came to. These types are the JSON of `roundpen play`, and runs store them.

use roundpen_arena::{Estimate, Match, RewardRange, Unrewarded};
use roundpen_model::Usage;
use roundpen_store::records;
use serde::{Deserialize, Serialize};

use crate::Deliberation;

/// One match. A run keeps it under the game's name and the match's number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchRecord {
    /// Counted from 0 within the game.
    pub number: u32,
    /// The player in each seat, counted from 0 in the order in which they were named.
    pub lineup: Vec<usize>,
    /// How it went.
    #[serde(flatten)]
    pub played: Match,
    /// For each seat with a model, one for each of its turns. Empty where no seat has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deliberations: Vec<Vec<Deliberation>>,
}

records!(
    MatchRecord = "match",
    GameResult = "game-result",
    StoredRange = "reward-range",
    Clairvoyants = "clairvoyants"
);

/// The matches on one game. A run keeps it under the game's name and the number 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameResult {
    /// The game's name.
    pub game: String,
    /// Its number of players.
    pub seats: u32,
    /// The names of our corrections to it.
    pub corrections: Vec<String>,
    /// Matches that were to be played.
    pub scheduled: u32,
    /// Matches that came to an end, void ones included.
    pub matches: u64,
    /// Matches that the step limit ended.
    pub capped: u64,
    /// Matches in which the game failed. They count for nobody.
    pub void: u64,
    /// Matches that began with random moves.
    #[serde(default)]
    pub varied_openings: u64,
    /// Wall time in matches.
    pub seconds: f64,
    /// In the order in which they were named.
    pub players: Vec<Standing>,
    /// In a round robin, best first. Empty until its matches link every player to every other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ratings: Vec<Rating>,
    /// In a round robin, each pair of players that has met.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cross_table: Vec<Pairing>,
    /// The first ten matches that an illegal action or a failure ended, without their moves.
    pub incidents: Vec<MatchRecord>,
    /// Every match without its moves, if details were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_details: Option<Vec<MatchRecord>>,
    /// Why not all matches were played.
    pub stopped: Option<String>,
}

impl GameResult {
    /// How one player of a round robin fared against another.
    pub fn pairing(&self, own: usize, other: usize) -> Option<Pairing> {
        let players = [own.min(other), own.max(other)];
        let found = self.cross_table.iter().find(|it| it.players == players)?;
        Some(if own < other { *found } else { found.reversed() })
    }
}

/// A game's lowest and highest reward, which a run keeps before its first match.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredRange(pub RewardRange);

/// Whether each player is clairvoyant in a game, which a run keeps before its first match.
#[derive(Serialize, Deserialize)]
pub(super) struct Clairvoyants(pub Vec<bool>);

/// One player's result on one game. A mean of nothing is None.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The player as named.
    pub player: String,
    /// Whether it knew the game's secrets or its future dice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clairvoyant: bool,
    /// Its matches, without void ones.
    pub matches: u64,
    /// How many of them differ, which is what the intervals rest on. A stored run may lack it.
    pub distinct_matches: Option<u64>,
    /// Only where the game has several seats.
    #[serde(flatten)]
    pub outcomes: Option<Outcomes>,
    /// In the game's own units. None with `unrewarded`.
    pub mean_reward: Option<Estimate>,
    /// The matches that it failed in, in a game with no lowest reward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrewarded: Option<Unrewarded>,
    /// What happened on the way.
    #[serde(flatten)]
    pub conduct: MoveCounts,
}

/// One player's strength in a round robin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    /// The player as named.
    pub player: String,
    /// Its place in the order in which the players were named, counted from 0.
    pub number: usize,
    /// The players that are not clairvoyant have a mean of 0.
    pub elo: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// Whether it knew the game's secrets or its future dice.
    pub clairvoyant: bool,
}

impl Rating {
    /// `elo` with its interval.
    pub fn estimate(&self) -> Estimate {
        Estimate { value: self.elo, interval: Some(self.interval) }
    }
}

/// The matches in which two players met, seen from the first one's side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// Counted from 0 in the order in which they were named.
    pub players: [usize; 2],
    /// Matches in which it fared better than the other.
    pub wins: u64,
    /// Matches in which they fared alike.
    pub draws: u64,
    /// Matches in which it fared worse.
    pub losses: u64,
    /// How many of them differ.
    pub distinct_matches: u64,
    /// Its share of the points, where a draw is half a point, with Wilson's interval.
    pub points: Estimate,
}

impl Pairing {
    fn reversed(self) -> Self {
        let Self { players: [first, second], wins, losses, points, .. } = self;
        let interval = points.interval.map(|[low, high]| [1.0 - high, 1.0 - low]);
        let points = Estimate { value: 1.0 - points.value, interval };
        Self { players: [second, first], wins: losses, losses: wins, points, ..self }
    }
}

/// A player draws if all rewards are equal, and else wins if no reward is above its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    /// Matches won.
    pub wins: u64,
    /// Matches drawn.
    pub draws: u64,
    /// Matches lost.
    pub losses: u64,
    /// With Wilson's interval.
    pub win_rate: Option<Estimate>,
    /// With Wilson's interval.
    pub draw_rate: Option<Estimate>,
    /// With Wilson's interval.
    pub loss_rate: Option<Estimate>,
}

/// A player's counts over all its matches that came to an end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MoveCounts {
    /// Its turns.
    pub moves: u64,
    /// Matches that it lost by an illegal move.
    pub illegal_moves: u64,
    /// Those of them whose rejection rested on something that it could not see.
    pub hidden_illegal_moves: u64,
    /// Matches that it lost by giving no move.
    pub faults: u64,
    /// Calls beyond the first for a move.
    pub retries: u64,
    /// Moves that its harness made for its model.
    pub fallbacks: u64,
    /// Crashes and broken limits of its verifier or filter.
    pub harness_faults: u64,
    /// One of those, in words. It quotes a guest.
    pub harness_fault: Option<String>,
    /// Its calls and tokens.
    #[serde(flatten)]
    pub usage: Usage,
}
