//! Plays one match between movers, and says who gets what.

use std::fmt;

use roundpen_sandbox::{Error, Fault, FaultKind, HostError};
use serde::{Deserialize, Serialize};

use crate::awards::awards;
use crate::contestant::act_in_episode;
use crate::openings::opening;
use crate::place::{illegal, recorded_reason};
use crate::transcript::Scribe;
use crate::trial::Trial;
use crate::{AnyPlayer, Fingerprint, Game, Outcome, Table, Transcript};

/// One played match. Runs store it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// The seed that the game was given.
    pub seed: u64,
    /// How it ended.
    pub ending: MatchEnd,
    /// The game's words on the ending, or what went wrong. It quotes guests.
    pub reason: String,
    /// The seat that lost by an illegal action or a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offender: Option<u32>,
    /// Whether the illegal action's rejection rested on something that the player cannot see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// One for each seat, unless the match is void.
    pub rewards: Option<Vec<f64>>,
    /// The random moves that it began with. They are no turns, and not in the transcript.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opening: Vec<String>,
    /// The turns that each seat had.
    pub turns: Vec<u64>,
    /// Of its turns. A stored match may have only its transcript to tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// If the referee kept one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Transcript>,
}

impl Match {
    /// Equal for matches that repeat each other.
    pub fn fingerprint(&self) -> Fingerprint {
        let of_turns = self.fingerprint.or(self.transcript.as_ref().map(Transcript::fingerprint));
        of_turns.unwrap_or_default().with_rewards(self.rewards.as_deref())
    }
}

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MatchEnd {
    /// The game ended it, and gave the rewards.
    Finished,
    /// The steps ran out. A lone player gets the lowest reward, and several draw.
    Capped,
    /// The offender gets the lowest reward, and any others the highest.
    IllegalAction,
    /// The offender gave no action, with the same result.
    Fault,
    /// The game itself failed.
    Void,
}

impl fmt::Display for MatchEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A table for one match after another.
pub struct Referee {
    game: Game,
    trial: Trial,
    steps: u64,
    transcripts: bool,
}

impl Referee {
    /// A match has at most `steps` moves, by all seats.
    pub fn new(game: &Game, steps: u64, transcripts: bool) -> Self {
        Self { game: game.clone(), trial: Trial::new(Table::new(game)), steps, transcripts }
    }

    /// Plays a match with a mover in each seat, after the seed's random opening if it is `opened`.
    pub fn play(
        &mut self,
        seed: u64,
        opened: bool,
        movers: &mut [&mut dyn AnyPlayer],
    ) -> Result<Match, HostError> {
        let mut played = Match {
            seed,
            ending: MatchEnd::Capped,
            reason: String::new(),
            offender: None,
            hidden: false,
            rewards: None,
            opening: if opened {
                opening(&mut self.trial, &self.game, seed, seed)?
            } else {
                vec![]
            },
            turns: vec![0; movers.len()],
            fingerprint: None,
            transcript: None,
        };
        let mut scribe = self.transcripts.then(|| Scribe::new(movers.len()));
        match self.play_out(&mut played, movers, &mut scribe) {
            Ok(()) => {}
            Err(Error::Guest(fault)) => {
                (played.ending, played.reason) = (MatchEnd::Void, fault.to_string());
            }
            Err(Error::Host(error)) => return Err(error),
        }
        if !matches!(played.ending, MatchEnd::Finished | MatchEnd::Void) {
            played.rewards = Some(awards(self.game.description(), played.offender));
        }
        played.transcript = scribe.map(|scribe| scribe.transcript);
        Ok(played)
    }

    /// What a seat sees after a finished match, unless the game fails to say.
    pub fn last_view(&mut self, seat: u32) -> Option<String> {
        self.trial.table.observe(seat).ok()
    }

    /// A fault that comes out of this is the game's.
    fn play_out(
        &mut self,
        played: &mut Match,
        movers: &mut [&mut dyn AnyPlayer],
        scribe: &mut Option<Scribe>,
    ) -> Result<(), Error> {
        let mut turn = self.trial.reset(played.seed)?;
        for action in &played.opening {
            let Outcome::Next(next) = self.trial.play(action)? else {
                let message = "the same seed and actions gave another opening";
                return Err(Fault::new(FaultKind::BadReturn, message).into());
            };
            turn = next;
        }
        let (mut started_seats, fingerprint) =
            (0, played.fingerprint.insert(Fingerprint::default()));
        for _ in played.opening.len() as u64..self.steps {
            let (seat, mover) = (turn.player, &mut *movers[turn.player as usize]);
            played.turns[seat as usize] += 1;
            let action = loop {
                let action = act_in_episode(mover, &mut started_seats, played.seed, &turn);
                match &action {
                    // Taking back an action that is illegal for a hidden reason would be a peek.
                    Ok(action)
                        if mover.may_take_back()
                            && let Outcome::Illegal(rejection) = self.trial.attempt(action)?
                            && !rejection.hidden =>
                    {
                        mover.taken_back(&rejection);
                    }
                    _ => break action,
                }
            };
            if let Some(scribe) = scribe {
                scribe.write(seat, &turn.observation, action.as_deref().ok());
            }
            let action = match action {
                Ok(action) => action,
                Err(Error::Guest(fault)) => {
                    (played.ending, played.offender) = (MatchEnd::Fault, Some(seat));
                    played.reason = fault.to_string();
                    return Ok(());
                }
                Err(host) => return Err(host),
            };
            fingerprint.add_observation(&turn.observation);
            match self.trial.play(&action)? {
                Outcome::Next(next) => turn = next,
                Outcome::Over(ending) => {
                    (played.ending, played.rewards) = (MatchEnd::Finished, Some(ending.rewards));
                    played.reason = recorded_reason(&ending.reason);
                    if let Some(scribe) = scribe
                        && let Some(view) = self.last_view(seat)
                    {
                        scribe.write(seat, &view, None);
                    }
                    return Ok(());
                }
                Outcome::Illegal(rejection) => {
                    (played.ending, played.offender) = (MatchEnd::IllegalAction, Some(seat));
                    (played.reason, played.hidden) =
                        (illegal(&action, &rejection), rejection.hidden);
                    return Ok(());
                }
            }
        }
        played.reason = format!("the game was not over after {} moves", self.steps);
        Ok(())
    }
}
