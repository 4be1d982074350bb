//! Plays a game with no harness, to see what it looks like.

use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, HostError};

use crate::candidates::Guesser;
use crate::location::recorded_reason;
use crate::rewindable::RewindableTable;
use crate::syntax::NONSENSE;
use crate::{Choice, Env, Game, Outcome, Step, Table, Turn, catch_fault, play_episode};

/// The guesses in a whole episode, each of which costs a copy of the game.
const GUESSES: u32 = 3000;
const GUESSED_STEPS: usize = 60;
/// The actions tried at the first step, to collect the game's reasons for rejecting them.
const FIRST_TRIES: u32 = 40;
const REJECTIONS_KEPT: usize = 6;
const LONGEST_OPENING: u64 = 4;
/// An opening is at most one in this many steps of a random episode, so the players still decide.
const EPISODE_TO_OPENING: u64 = 3;

/// What [`random_rollout`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RandomRollout {
    /// Accepted actions from the start of the episode, as far as any could be found.
    pub trail: Vec<String>,
    /// Actions that are illegal at the first step, each with another kind of reason.
    pub rejections: Vec<(String, String)>,
}

/// Plays at random: from the game's list if it has one, or else by varying the examples in its
/// rules until one is accepted. A fault of the game only ends the episode.
pub fn random_rollout(game: &Game, seed: u64, steps: u64) -> Result<RandomRollout, HostError> {
    let env = &mut RewindableTable::new(Table::new(game));
    RandomPlay::new(env, game, seed, FIRST_TRIES).run(seed, steps)
}

/// Legal first moves for the episode with this seed. Episodes with the same `rng_seed` get the
/// same ones, as far as the game's own chance allows.
pub(crate) fn random_opening(
    env: &mut RewindableTable,
    game: &Game,
    seed: u64,
    rng_seed: u64,
) -> Result<Vec<String>, HostError> {
    let steps = LONGEST_OPENING * EPISODE_TO_OPENING;
    let mut moves = RandomPlay::new(env, game, rng_seed, 0).run(seed, steps)?.trail;
    moves.truncate(moves.len() / EPISODE_TO_OPENING as usize);
    Ok(moves)
}

struct RandomPlay<'a> {
    env: &'a mut RewindableTable,
    guesser: Guesser,
    guesses_left: u32,
    first_tries: u32,
    found: RandomRollout,
}

impl Env for RandomPlay<'_> {
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.env.step(action)
    }
}

impl<'a> RandomPlay<'a> {
    fn new(env: &'a mut RewindableTable, game: &Game, rng_seed: u64, first_tries: u32) -> Self {
        let guesser = Guesser::new(rng_seed, &game.description().rules);
        Self { env, guesser, guesses_left: GUESSES, first_tries, found: RandomRollout::default() }
    }

    fn run(mut self, seed: u64, steps: u64) -> Result<RandomRollout, HostError> {
        let start = self.start(seed);
        let _ = catch_fault(play_episode(&mut self, start, 0..steps, Self::act, Self::observe))?;
        Ok(self.found)
    }

    fn start(&mut self, seed: u64) -> Result<Turn, Error> {
        self.env.reset(seed)?;
        // Some games spell out their actions only when they refuse one.
        if let Ok(Outcome::Illegal(rejection)) = catch_fault(self.env.attempt(NONSENSE))? {
            self.guesser.add_examples(&rejection.reason);
        }
        // The episode is reset and not rewound, since nonsense crashes some games.
        self.env.reset(seed)
    }

    fn act(&mut self, step: u64, _: &Turn) -> Result<Choice, Error> {
        let listed = self.env.table.legal_actions()?.unwrap_or_default();
        let action = match listed.choose(&mut self.guesser.rng) {
            Some(action) => Some(action.clone()),
            None => self.guess()?,
        };
        if step == 0 {
            self.collect_rejections(action.as_slice())?;
        }
        Ok(Choice::or_truncate(action))
    }

    fn observe(&mut self, step: Step<'_>) -> Result<(), Error> {
        if let Some(Outcome::Next(_) | Outcome::Over(_)) = step.outcome {
            self.guesser.remember(step.action);
            self.found.trail.push(step.action.into());
        }
        Ok(())
    }

    fn guess(&mut self) -> Result<Option<String>, Error> {
        while self.guesses_left > 0 && self.found.trail.len() < GUESSED_STEPS {
            self.guesses_left -= 1;
            if let Some(guess) = self.guesser.variation()
                && !matches!(self.env.attempt(&guess)?, Outcome::Illegal(_))
            {
                return Ok(Some(guess));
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
            let action = self.guesser.any(legal).action;
            let kept = &mut self.found.rejections;
            if let Outcome::Illegal(rejection) = self.env.attempt(&action)?
                && kept.len() < REJECTIONS_KEPT
                && kept.iter().all(|(_, known)| kind(known) != kind(&rejection.reason))
            {
                kept.push((action, recorded_reason(&rejection.reason)));
            }
        }
        Ok(())
    }
}
