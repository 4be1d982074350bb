//! A few moments of one episode, for a model that has never seen the game in play.

use std::num::NonZeroU32;

use roundpen_arena::{
    Baseline, End, Ending, Episode, Error, Game, HostError, Mode, Plan, PlayerFactory, Report,
    Step, Table, Termination, random_rollout, replay_episode,
};
use serde::{Deserialize, Serialize};

use crate::excerpt::{clip_action, excerpt, without_rules};
use crate::seats::seat_of;

const ACTIONS_SHOWN: usize = 30;
/// An episode with fewer steps shows too little of the game.
const FEWEST_STEPS: usize = 4;

/// What was seen in one episode.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleEpisode {
    /// Whether the moves were found at random, and are not the node's.
    pub random: bool,
    /// The number of accepted actions.
    pub length: usize,
    /// Some of those that were not an opponent's, evenly spread.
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
    fn replay(game: &Game, seed: u64, trail: &[String], seat: Option<u32>) -> Result<Self, Error> {
        let length = trail.len();
        let (mut sample, mut table) = (Self { length, ..Self::default() }, Table::new(game));
        let (start, mut last) = (table.reset(seed), None);
        let result =
            replay_episode(&mut table, start, trail, |Step { number, turn, action, .. }| {
                let (step, player) = (number as usize, turn.player);
                if seat.is_none_or(|seat| seat == player) {
                    sample.actions.push(clip_action(action));
                    let observation = turn.observation.clone();
                    last =
                        Some(SampleStep { step, player, observation, action: clip_action(action) });
                    // Step 1 shows the second player's view, or the first reaction to a move.
                    let due = [1, length / 2].get(sample.sights.len()).copied();
                    sample.sights.extend(last.take_if(|_| due.is_some_and(|due| step >= due)));
                }
            })?;
        match (result.termination, result.turn) {
            (Termination::Finished(Ending { rewards, reason }), Some(turn)) => {
                let player = seat.unwrap_or(turn.player);
                let (observation, reason) = (excerpt(&table.observe(player)?), excerpt(&reason));
                sample.end = Some(SampleEnd { player, observation, rewards, reason });
            }
            (Termination::GameFault(fault), _) => return Err(fault.into()),
            _ => {}
        }
        let stride = sample.actions.len().div_ceil(ACTIONS_SHOWN).max(1);
        sample.actions = sample.actions.into_iter().step_by(stride).collect();
        sample.sights.extend(last);
        sample.sights.iter_mut().for_each(|shown| shown.observation = excerpt(&shown.observation));
        Ok(sample)
    }

    /// Only the first board keeps the rules, so that it shows where they stand.
    pub(crate) fn without_rules(mut self, rules: &str) -> Self {
        let sights = self.sights.iter_mut().map(|it| &mut it.observation);
        let boards = sights.chain(self.end.as_mut().map(|it| &mut it.observation));
        boards
            .skip(usize::from(self.start.is_none()))
            .for_each(|it| *it = without_rules(it, rules));
        self
    }

    fn of_random_play(game: &Game, plan: &Plan) -> Result<Self, Error> {
        let rollout = random_rollout(game, plan.seed, plan.steps)?;
        let rejections =
            rollout.rejections.iter().map(|(action, why)| (clip_action(action), clip_action(why)));
        let has_opponents = plan.mode == Mode::Policy && game.description().players > 1;
        let seat = (has_opponents && may_have_secrets(game)?)
            .then(|| seat_of(plan.seed, game.description()));
        let sample = Self { random: true, ..Self::replay(game, plan.seed, &rollout.trail, seat)? };
        let first = Table::new(game).reset(plan.seed)?;
        if seat.is_some_and(|seat| seat != first.player) {
            return Ok(sample);
        }
        let start = Some(excerpt(&first.observation));
        Ok(Self { start, rejections: rejections.collect(), ..sample })
    }
}

/// Picks the episode that a node's refiner is shown.
pub(crate) struct EpisodePicker<'a> {
    pub game: &'a Game,
    pub plan: &'a Plan,
    /// An episode of random play, which is made when it is first needed.
    pub random: Option<Option<SampleEpisode>>,
}

impl EpisodePicker<'_> {
    /// A policy learns most from its worst episode, and other harnesses from their longest.
    pub fn pick(&mut self, report: &Report) -> Result<Option<SampleEpisode>, HostError> {
        let episodes = report.episode_details.iter().flatten().filter(|it| it.trail.is_some());
        let is_scored = |it: &&Episode| report.mode == Mode::Policy && it.ending != End::Failed;
        let worst =
            episodes.clone().filter(is_scored).min_by(|a, b| reward(a).total_cmp(&reward(b)));
        let Some(Episode { seed, seat, trail: Some(trail), .. }) =
            worst.or_else(|| episodes.max_by_key(|it| it.steps))
        else {
            return Ok(self.random()?.cloned());
        };
        if worst.is_none()
            && trail.len() < FEWEST_STEPS
            && let Some(random) = self.random()?.filter(|random| random.length >= trail.len())
        {
            return Ok(Some(random.clone()));
        }
        unless_faulty(SampleEpisode::replay(self.game, *seed, trail, *seat))
    }

    pub fn random(&mut self) -> Result<Option<&SampleEpisode>, HostError> {
        if self.random.is_none() {
            self.random = Some(unless_faulty(SampleEpisode::of_random_play(self.game, self.plan))?);
        }
        Ok(self.random.iter().flatten().next())
    }
}

/// True unless the trials of `mcts` find that the players see all there is.
fn may_have_secrets(game: &Game) -> Result<bool, HostError> {
    Ok(Baseline::Mcts(NonZeroU32::MIN).open(game)?.ok().is_none_or(|it| it.is_clairvoyant()))
}

/// The harness's reward, and less than any for an episode that did not finish.
fn reward(episode: &Episode) -> f64 {
    episode.reward().filter(|_| episode.ending == End::Finished).unwrap_or(f64::NEG_INFINITY)
}

/// A game's fault leaves the prompt without a sample. The evaluations report the fault itself.
fn unless_faulty(sample: Result<SampleEpisode, Error>) -> Result<Option<SampleEpisode>, HostError> {
    match sample {
        Ok(sample) => Ok(Some(sample)),
        Err(Error::Guest(_)) => Ok(None),
        Err(Error::Host(error)) => Err(error),
    }
}
