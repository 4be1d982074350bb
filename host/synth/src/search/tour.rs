//! A few moments of one episode, for a model that has never seen the game in play.

use roundpen_arena::{Error, Outcome, RandomRollout, Table};
use serde::{Deserialize, Serialize};

use super::evidence::{brief, excerpt};

const ACTIONS_SHOWN: usize = 30;

/// What was seen in one episode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleEpisode {
    /// Whether the moves were found at random, and are not the node's.
    pub random: bool,
    /// The number of accepted actions.
    pub length: usize,
    /// Some of them, evenly spread.
    pub actions: Vec<String>,
    /// The first observation, if the moves were found at random.
    #[serde(default)]
    pub start: Option<String>,
    /// Actions that are illegal at the first step, with the game's reasons.
    pub rejections: Vec<(String, String)>,
    /// An early, a middle and the last step.
    pub sights: Vec<SampleStep>,
    /// The end, if the game came to one.
    pub end: Option<SampleEnd>,
}

/// One step of a [`SampleEpisode`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleStep {
    /// Counted from 0.
    pub step: usize,
    /// Whose turn it was.
    pub player: u32,
    /// What they saw, cut to fit a prompt.
    pub observation: String,
    /// What they played.
    pub action: String,
}

/// How a [`SampleEpisode`] ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleEnd {
    /// The seat whose view this is.
    pub player: u32,
    /// What that seat saw last.
    pub observation: String,
    /// One for each player.
    pub rewards: Vec<f64>,
    /// The game's words.
    pub reason: String,
}

impl SampleEpisode {
    /// Plays an episode's actions again. With a `seat`, only that player's steps are shown.
    pub(super) fn along(
        table: &mut Table,
        seed: u64,
        trail: &[String],
        seat: Option<u32>,
    ) -> Result<Self, Error> {
        let length = trail.len();
        let spread = trail.iter().step_by(length.div_ceil(ACTIONS_SHOWN).max(1));
        let actions = spread.map(|action| brief(action)).collect();
        let mut tour = Self {
            random: false,
            length,
            actions,
            start: None,
            rejections: vec![],
            sights: vec![],
            end: None,
        };
        let (mut turn, mut last) = (table.reset(seed)?, None);
        for (step, action) in trail.iter().enumerate() {
            let outcome = table.step(action)?;
            let player = seat.unwrap_or(turn.player);
            if turn.player == player {
                let observation = std::mem::take(&mut turn.observation);
                let sight = SampleStep { step, player, observation, action: brief(action) };
                // Step 1 shows the second player's view, or the first reaction to a move.
                match [1, length / 2].get(tour.sights.len()) {
                    Some(&due) if step >= due => {
                        tour.sights.push(sight);
                        last = None;
                    }
                    _ => last = Some(sight),
                }
            }
            match outcome {
                Outcome::Next(next) => turn = next,
                Outcome::Over(ending) => {
                    let (observation, reason) = (table.observe(player)?, excerpt(&ending.reason));
                    let (observation, rewards) = (excerpt(&observation), ending.rewards);
                    tour.end = Some(SampleEnd { player, observation, rewards, reason });
                    break;
                }
                Outcome::Illegal(_) => break,
            }
        }
        tour.sights.extend(last);
        tour.sights.iter_mut().for_each(|sight| sight.observation = excerpt(&sight.observation));
        Ok(tour)
    }

    /// Shows a walk that no harness made.
    pub(super) fn of_walk(
        table: &mut Table,
        seed: u64,
        walk: &RandomRollout,
    ) -> Result<Self, Error> {
        let rejections = walk.rejections.iter().map(|(action, why)| (brief(action), brief(why)));
        let tour = Self::along(table, seed, &walk.trail, None)?;
        let start = Some(excerpt(&table.reset(seed)?.observation));
        Ok(Self { random: true, start, rejections: rejections.collect(), ..tour })
    }
}
