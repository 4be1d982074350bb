//! What an evaluation found. These types are also the JSON of `roundpen eval`, and runs store them.

use roundpen_sandbox::{FaultKind, Limits, OUTPUT_HEADING, with_output};
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Estimate, FuelUse, Mode, Unrewarded};

/// The result of evaluating one harness on one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The mode that `score` belongs to.
    pub mode: Mode,
    /// Every action asked of the harness, whether or not one came.
    pub steps: u64,
    /// Actions that the game accepted.
    pub legal_steps: u64,
    /// `legal_steps / steps`.
    pub legal_rate: Option<f64>,
    /// Episodes started.
    pub episodes: u64,
    /// Episodes that the game ended, with rewards.
    pub finished_episodes: u64,
    /// Episodes cut short by the step limit.
    pub capped_episodes: u64,
    /// Rollouts that were skipped, since the harness seemed to loop at its first step.
    #[serde(default)]
    pub unplayed_rollouts: u64,
    /// Episodes that the opponent ended by an illegal action or a fault.
    #[serde(default)]
    pub forfeited_episodes: u64,
    /// Why the opponent forfeited the first of them. It quotes guests, as a [`Failure`] does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_forfeit: Option<String>,
    /// The episodes in `mean_reward`: all but those in which the game failed, and those that a
    /// rollout had too few steps left for. A stored run may lack it.
    pub scored_episodes: Option<u64>,
    /// How many of those differ, which is what the intervals rest on. A stored run may lack it.
    pub distinct_episodes: Option<u64>,
    /// Whether episodes began with random moves.
    #[serde(default)]
    pub varied_openings: bool,
    /// Whether the harness played several seats, which measures no strength.
    #[serde(default)]
    pub self_play: bool,
    /// The harness's reward in the game's own units. None in self-play, and with `unrewarded`.
    pub mean_reward: Option<f64>,
    /// Its 95% interval.
    pub reward_interval: Option<[f64; 2]>,
    /// The harness's failed episodes, in a game with no lowest reward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrewarded: Option<Unrewarded>,
    /// Whether the opponent knew the game's secrets or its future dice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clairvoyant_opponent: bool,
    /// The mode's heuristic, from 0 to 1. None for a policy in self-play.
    pub score: Option<f64>,
    /// Its 95% interval, for a policy.
    pub score_interval: Option<[f64; 2]>,
    /// Wall time in rollouts.
    pub seconds: f64,
    /// How `is_legal_action` fared against the game.
    pub checker: Verdicts,
    /// The same, on the probes alone.
    pub probed: Verdicts,
    /// How `legal_actions` fared against the game, in filter mode: to list is to accept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<Verdicts>,
    /// Why the probes could not tell a right checker from a wrong one, if they could not.
    #[serde(default)]
    pub inconclusive: Option<String>,
    /// Fuel burnt by the harness in the scored episodes.
    pub fuel: FuelUse,
    /// Fuel burnt by the game in the scored episodes.
    pub game_fuel: FuelUse,
    /// The functions that `fuel` went to, the costliest first, if the plan asked for a profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Vec<FunctionFuel>>,
    /// The harness's limits.
    pub limits: Limits,
    /// The Python builds that were used.
    pub interpreters: Interpreters,
    /// Sorted by seed, then step. Wrong verdicts past 16 MiB of text are counted but not listed.
    pub failures: Vec<Failure>,
    /// Every episode in order of seed, if the plan asked for details or a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode_details: Option<Vec<Episode>>,
}

impl Report {
    /// `mean_reward` with its interval.
    pub fn reward(&self) -> Option<Estimate> {
        Some(Estimate { value: self.mean_reward?, interval: self.reward_interval })
    }

    /// The number of episodes in `mean_reward`.
    pub fn scored(&self) -> u64 {
        self.scored_episodes.unwrap_or(self.finished_episodes)
    }

    /// Whether the harness failed, or the probes could not tell whether it does.
    pub fn falls_short(&self) -> bool {
        self.blames(Blame::Harness) || self.inconclusive.is_some() && !self.blames(Blame::Game)
    }

    /// Whether any failure is blamed on this side.
    pub fn blames(&self, side: Blame) -> bool {
        self.failures.iter().any(|failure| failure.blame == side)
    }
}

/// A harness's verdicts beside the game's, on played actions and on probes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdicts {
    /// Checks beyond the played actions.
    pub probes: u64,
    /// Accepted, as by the game.
    pub true_accepts: u64,
    /// Refused, as by the game.
    pub true_rejects: u64,
    /// Accepted, but the game rejected it.
    pub false_accepts: u64,
    /// Refused, but the game accepted it.
    pub false_rejects: u64,
}

impl Verdicts {
    pub(crate) fn count(&mut self, harness_accepted: bool, game_accepted: bool) {
        *match (harness_accepted, game_accepted) {
            (true, true) => &mut self.true_accepts,
            (true, false) => &mut self.false_accepts,
            (false, true) => &mut self.false_rejects,
            (false, false) => &mut self.true_rejects,
        } += 1;
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.probes += other.probes;
        self.true_accepts += other.true_accepts;
        self.true_rejects += other.true_rejects;
        self.false_accepts += other.false_accepts;
        self.false_rejects += other.false_rejects;
    }

    /// The lesser of precision and recall. Either is 1 where nothing speaks against it.
    pub(crate) fn score(self) -> f64 {
        match self.false_accepts.max(self.false_rejects) {
            0 => 1.0,
            wrong => self.true_accepts as f64 / (self.true_accepts + wrong) as f64,
        }
    }
}

/// The SHA-256 of each Python build in use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interpreters {
    /// None unless the harness is Python source.
    pub harness: Option<String>,
    /// None unless the game is TextArena's or Python source.
    pub game: Option<String>,
}

/// One thing that went wrong. Its texts come from guests: escape them before showing them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// Whose fault it is.
    pub blame: Blame,
    /// A traceback, a diagnostic or the game's reason, and then the end of what was printed.
    pub message: String,
    /// The episode's seed.
    pub seed: u64,
    /// Counted from 0 within the episode.
    pub step: u64,
    /// Whose turn it was, once there was one.
    pub player: Option<u32>,
    /// What that player saw. The middle of one longer than 256 KiB is left out.
    pub observation: Option<String>,
    /// The action, if it came to one. The middle of one longer than 4 KiB is left out.
    pub action: Option<String>,
    /// What `is_legal_action` said of the action, if it was asked.
    pub checker_accepted: Option<bool>,
    /// Whether the game's rejection rested on something that the player cannot see.
    pub hidden: bool,
    /// Whether it happened while probing, where the moves before it may differ from the scored ones.
    pub probe: bool,
    /// The episode's actions before this step, if the plan asked for trails and they fit in 64 KiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Vec<String>>,
}

impl Failure {
    /// The message without the printed output, which differs between failures of one cause.
    pub fn cause(&self) -> &str {
        self.message.split_once(OUTPUT_HEADING).map_or(&self.message, |(cause, _)| cause)
    }

    pub(crate) fn quoting(self, printed: &str) -> Self {
        Self { message: with_output(&self.message, printed), ..self }
    }
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FailureKind {
    /// The game rejected the action that the harness played.
    IllegalAction,
    /// The checker accepted a probe that the game rejects.
    FalseAccept,
    /// The checker refused an action that the game accepts.
    FalseReject,
    /// The code itself failed.
    #[serde(untagged)]
    #[strum(transparent)]
    Fault(FaultKind),
}

/// The two sides of an evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Blame {
    /// The code that plays.
    Harness,
    /// The code that is played.
    Game,
}

/// One episode.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// The seed that the game was given.
    pub seed: u64,
    /// The harness's seat, if it had an opponent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seat: Option<u32>,
    /// Who had the other seats, in a report of episodes against several opponents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opponent: Option<String>,
    /// Actions asked for, an opponent's included.
    pub steps: u64,
    /// How it ended.
    pub ending: End,
    /// One for each player, as a match would give them. None if the game failed, or if its range
    /// lacks a reward for such an end.
    pub rewards: Option<Vec<f64>>,
    /// The game's words on the ending if it finished, or why it was forfeited.
    pub reason: Option<String>,
    /// The random moves that it began with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<String>,
    /// What was played, in a replay.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// The accepted actions, as in a [`Failure`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Vec<String>>,
}

impl Episode {
    /// The harness's reward, or seat 0's in self-play.
    pub fn reward(&self) -> Option<f64> {
        self.rewards.as_ref()?.get(self.seat.unwrap_or(0) as usize).copied()
    }
}

/// An episode's [`Termination`](crate::Termination), seen from the harness's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum End {
    /// The game ended it.
    Finished,
    /// The steps ran out.
    #[default]
    Capped,
    /// The harness or the game failed.
    Failed,
    /// The opponent played an illegal action, or failed to play one.
    Forfeited,
}

/// One played action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// Who played it.
    pub player: u32,
    /// What they saw, cut as in a [`Failure`].
    pub observation: String,
    /// What they played, cut as in a [`Failure`].
    pub action: String,
    /// The fuel that the harness burnt to choose and check it, and at a seat's first turn to load.
    /// None if the harness did not choose it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel: Option<u64>,
    /// The end of what the harness printed meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
}

/// The fuel that one function burnt, with the library code that it called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionFuel {
    /// Its name, which comes from the guest. A name in angle brackets is no function.
    pub function: String,
    /// An estimate, from samples.
    pub fuel: u64,
    /// Its share of the harness's fuel, from 0 to 1.
    pub share: f64,
}
