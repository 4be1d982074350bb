//! Plays a game with no harness, to see what it looks like.

use rand::RngExt;
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, HostError};

use crate::candidates::{Candidates, NONSENSE};
use crate::place::recorded_reason;
use crate::trial::Trial;
use crate::{Game, Outcome, Table};

/// In a whole walk. Each costs a copy of the game.
const GUESSES: u32 = 3000;
const GUESSED_STEPS: usize = 60;
/// Tried at the first step, for the sake of the game's reasons.
const FIRST_TRIES: u32 = 40;
const REJECTIONS_KEPT: usize = 6;

/// What [`random_rollout`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    /// Accepted actions from the start of the episode, as far as any could be found.
    pub trail: Vec<String>,
    /// Actions that are illegal at the first step, each with another kind of reason.
    pub rejections: Vec<(String, String)>,
}

/// Plays at random: from the game's list if it has one, or else by varying the examples in its
/// rules until one is accepted. A fault of the game only ends the walk.
pub fn random_rollout(game: &Game, seed: u64, steps: u64) -> Result<Walk, HostError> {
    let trial = &mut Trial::new(Table::new(game));
    Wanderer::new(trial, game, seed, FIRST_TRIES).walk(seed, steps)
}

/// The accepted actions of such a walk, whose choices follow from `choices`.
pub(crate) fn random_trail(
    trial: &mut Trial,
    game: &Game,
    seed: u64,
    choices: u64,
    steps: u64,
) -> Result<Vec<String>, HostError> {
    Ok(Wanderer::new(trial, game, choices, 0).walk(seed, steps)?.trail)
}

struct Wanderer<'a> {
    trial: &'a mut Trial,
    candidates: Candidates,
    guesses_left: u32,
    first_tries: u32,
    walk: Walk,
}

impl<'a> Wanderer<'a> {
    fn new(trial: &'a mut Trial, game: &Game, choices: u64, first_tries: u32) -> Self {
        let candidates = Candidates::new(choices, &game.description().rules);
        Self { trial, candidates, guesses_left: GUESSES, first_tries, walk: Walk::default() }
    }

    fn walk(mut self, seed: u64, steps: u64) -> Result<Walk, HostError> {
        match self.play(seed, steps) {
            Ok(()) | Err(Error::Guest(_)) => Ok(self.walk),
            Err(Error::Host(error)) => Err(error),
        }
    }

    fn play(&mut self, seed: u64, steps: u64) -> Result<(), Error> {
        self.trial.reset(seed)?;
        // Some games spell out their actions only when they refuse one.
        match self.trial.attempt(NONSENSE) {
            Ok(Outcome::Illegal(rejection)) => self.candidates.add_examples(&rejection.reason),
            Ok(_) | Err(Error::Guest(_)) => {}
            Err(host) => return Err(host),
        }
        // Not a mere step back, since nonsense crashes some games.
        self.trial.reset(seed)?;
        for step in 0..steps {
            let listed = self.trial.table.legal_actions()?.unwrap_or_default();
            let found = match listed.choose(&mut self.candidates.dice) {
                Some(action) => Some(action.clone()),
                None => self.guess()?,
            };
            if step == 0 {
                self.collect_rejections(found.as_slice())?;
            }
            let Some(action) = found else { break };
            let outcome = self.trial.play(&action)?;
            if !matches!(outcome, Outcome::Illegal(_)) {
                self.candidates.remember(&action);
                self.walk.trail.push(action);
            }
            if !matches!(outcome, Outcome::Next(_)) {
                break;
            }
        }
        Ok(())
    }

    fn guess(&mut self) -> Result<Option<String>, Error> {
        while self.guesses_left > 0 && self.walk.trail.len() < GUESSED_STEPS {
            self.guesses_left -= 1;
            let mut guess = self.candidates.any(&[]);
            for _ in 0..self.candidates.dice.random_range(0..10) {
                let near = self.candidates.near(&guess.action);
                if guess.well_formed && near.well_formed {
                    guess = near;
                }
            }
            if guess.well_formed
                && !matches!(self.trial.attempt(&guess.action)?, Outcome::Illegal(_))
            {
                return Ok(Some(guess.action));
            }
        }
        Ok(None)
    }

    fn collect_rejections(&mut self, legal: &[String]) -> Result<(), Error> {
        // Reasons of one kind differ in the numbers and the action that they quote.
        let kind = |reason: &str| -> String {
            let is_plain =
                |word: &&str| word.chars().all(|c| c.is_alphabetic() || ".,".contains(c));
            reason.split_whitespace().filter(is_plain).take(5).collect()
        };
        for _ in 0..self.first_tries {
            let action = self.candidates.any(legal).action;
            if let Outcome::Illegal(rejection) = self.trial.attempt(&action)?
                && self.walk.rejections.len() < REJECTIONS_KEPT
                && self
                    .walk
                    .rejections
                    .iter()
                    .all(|(_, known)| kind(known) != kind(&rejection.reason))
            {
                self.walk.rejections.push((action, recorded_reason(&rejection.reason)));
            }
        }
        Ok(())
    }
}
