//! The one episode loop, and the one model of how an episode ends.
//!
//! Evaluations, matches, probes, retries, random rollouts and conformance checks all play through
//! [`play_episode`]. They differ in who chooses the actions, and in what they observe.

use std::ops::Range;

use roundpen_sandbox::{Error, Fault, HostError, catch_fault, clip};

use crate::location::recorded_reason;
use crate::{Description, Ending, Outcome, Rejection, RewardRange, Turn};

/// What an episode is played on: a [`Table`](crate::Table), or a wrapper around one.
pub trait Env {
    /// Plays an action for the player to move. An [`Error::Guest`] is a fault of the game.
    fn step(&mut self, action: &str) -> Result<Outcome, Error>;
}

/// What the actor of [`play_episode`] decides at a turn.
pub enum Choice {
    /// Gives this action to the game.
    Play(String),
    /// Ends the episode without an action.
    End(Termination),
}

impl Choice {
    /// Plays the action, or truncates the episode if there is none.
    pub(crate) fn or_truncate(action: Option<String>) -> Self {
        action.map_or(Self::End(Termination::Truncated), Self::Play)
    }

    /// Plays a player's action, or forfeits the episode for its fault.
    pub(crate) fn or_forfeit(action: Result<String, Fault>) -> Self {
        action.map_or_else(|fault| Self::End(Termination::PlayerFault(fault)), Self::Play)
    }
}

/// What the observer of [`play_episode`] sees of each action that the game is given.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// Its number in the episode.
    pub number: u64,
    /// The turn in which the action was chosen.
    pub turn: &'a Turn,
    /// The action.
    pub action: &'a str,
    /// None if the game failed on the action.
    pub outcome: Option<&'a Outcome>,
}

/// Why an episode ended.
#[derive(Clone, Debug)]
pub enum Termination {
    /// The game ended it.
    Finished(Ending),
    /// The steps ran out, or the actor stopped early.
    Truncated,
    /// The player to move forfeited, by an action that the game rejected.
    Illegal(Rejection),
    /// The player to move forfeited, by a fault of its own.
    PlayerFault(Fault),
    /// The game failed, so the episode counts for nobody.
    GameFault(Fault),
}

/// How and where an episode ended. A report's [`Episode`](crate::Episode) and a
/// [`Match`](crate::Match) are both derived from it.
#[derive(Clone, Debug)]
pub struct EpisodeResult {
    /// Why it ended.
    pub termination: Termination,
    /// The number of the step that ended it. If it was truncated, of the first step not played.
    pub step: u64,
    /// That step's turn. None if the game failed to start.
    pub turn: Option<Turn>,
    /// That step's action, if the game was given one.
    pub action: Option<String>,
}

impl EpisodeResult {
    /// The turn from which a truncated episode can go on. A fault of the game is the error.
    pub fn next_turn(self) -> Result<Option<Turn>, Fault> {
        match self.termination {
            Termination::Truncated => Ok(self.turn),
            Termination::GameFault(fault) => Err(fault),
            _ => Ok(None),
        }
    }

    /// The seat that forfeited.
    pub(crate) fn offender(&self) -> Option<u32> {
        let forfeited =
            matches!(self.termination, Termination::Illegal(_) | Termination::PlayerFault(_));
        self.turn.as_ref().filter(|_| forfeited).map(|turn| turn.player)
    }

    /// One for each seat, unless the game failed, or its range lacks a reward for such an end.
    pub(crate) fn rewards(&self, game: &Description) -> Option<Vec<f64>> {
        match &self.termination {
            Termination::Finished(ending) => Some(ending.rewards.clone()),
            Termination::GameFault(_) => None,
            _ => RewardRange::of(game).default_rewards(game.players, self.offender()),
        }
    }

    /// The game's words on the ending, or what went wrong.
    pub(crate) fn reason(&self) -> String {
        match &self.termination {
            Termination::Finished(ending) => recorded_reason(&ending.reason),
            Termination::Truncated => format!("the game was not over after {} moves", self.step),
            Termination::Illegal(rejection) => {
                let action = clip(self.action.as_deref().unwrap_or_default(), 200);
                format!("{action:?} is illegal: {}", recorded_reason(&rejection.reason))
            }
            Termination::PlayerFault(fault) | Termination::GameFault(fault) => fault.to_string(),
        }
    }
}

/// Plays the steps with these numbers from `start`, which is usually what a reset returned.
///
/// `act` chooses each action, and `observe` sees what came of it. An error of either ends the loop,
/// and is returned. Whatever the game does wrong is in the result.
#[inline]
pub fn play_episode<E: Env, X: From<HostError>>(
    env: &mut E,
    start: Result<Turn, Error>,
    steps: Range<u64>,
    mut act: impl FnMut(&mut E, u64, &Turn) -> Result<Choice, X>,
    mut observe: impl FnMut(&mut E, Step<'_>) -> Result<(), X>,
) -> Result<EpisodeResult, X> {
    let end =
        |termination, step, turn, action| Ok(EpisodeResult { termination, step, turn, action });
    let mut turn = match catch_fault(start)? {
        Ok(turn) => turn,
        Err(fault) => return end(Termination::GameFault(fault), steps.start, None, None),
    };
    for number in steps.clone() {
        let action = match act(env, number, &turn)? {
            Choice::Play(action) => action,
            Choice::End(termination) => return end(termination, number, Some(turn), None),
        };
        let outcome = catch_fault(env.step(&action))?;
        observe(
            env,
            Step { number, turn: &turn, action: &action, outcome: outcome.as_ref().ok() },
        )?;
        let termination = match outcome {
            Ok(Outcome::Next(next)) => {
                turn = next;
                continue;
            }
            Ok(Outcome::Over(ending)) => Termination::Finished(ending),
            Ok(Outcome::Illegal(rejection)) => Termination::Illegal(rejection),
            Err(fault) => Termination::GameFault(fault),
        };
        return end(termination, number, Some(turn), Some(action));
    }
    end(Termination::Truncated, steps.end, Some(turn), None)
}

/// [`play_episode`] with recorded actions. The result is truncated if the game goes on after them.
pub fn replay_episode(
    env: &mut impl Env,
    start: Result<Turn, Error>,
    actions: &[String],
    mut observe: impl FnMut(Step<'_>),
) -> Result<EpisodeResult, HostError> {
    let act = |_: &mut _, step, _: &Turn| Ok(Choice::Play(actions[step as usize].clone()));
    play_episode(env, start, 0..actions.len() as u64, act, |_, step| {
        observe(step);
        Ok(())
    })
}
