//! Where a built-in player gets legal actions: from the game's list, from its sampler, or by
//! trying likely ones on a copy.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use roundpen_sandbox::{Error, HostError};

use crate::candidates::Guesser;
use crate::game_facts::{ActionSource, Kind};
use crate::rewindable::RewindableTable;
use crate::syntax::{NONSENSE, examples};
use crate::{Choice, Game, Outcome, Table, Turn, catch_fault, play_episode};

const TRIAL_EPISODES: u64 = 2;
const TRIAL_STEPS: u64 = 30;
/// The first steps of a trial episode look for further actions, with this many guesses each.
const EXPLORED_STEPS: u64 = 4;
const GUESSES_TO_EXPLORE: usize = 40;
/// The guesses for one move, once no known action is legal.
const GUESSES_TO_MOVE: usize = 2000;
/// A search tries the known actions at every simulated step, so they must be few.
const MOST_SEARCHABLE: usize = 64;

const NO_ACTIONS: &str = "the game lists no legal actions, and trying the examples in its rules \
    and observations does not find one at every turn. Give it `legal_actions`, or name a harness \
    as the player";

impl ActionSource {
    /// The inner error says why no legal actions can be had.
    pub fn discover(game: &Game) -> Result<Result<Self, String>, HostError> {
        let env = &mut RewindableTable::new(Table::new(game));
        Ok(match catch_fault(Self::discover_at(env, &game.description().rules))? {
            Ok(found) => found.ok_or_else(|| NO_ACTIONS.into()),
            Err(fault) => Err(format!("the game failed in a trial episode: {fault}")),
        })
    }

    fn discover_at(env: &mut RewindableTable, rules: &str) -> Result<Option<Self>, Error> {
        env.reset(0)?;
        if let Some(known) = listed(&mut env.table)? {
            return Ok(Some(Self { kind: Kind::Listed, known }));
        } else if env.table.sample_action(0)?.is_some() {
            return Ok(Some(Self { kind: Kind::Sampled, known: Vec::new() }));
        }
        let mut found = Self { kind: Kind::Tried { is_complete: false }, known: Vec::new() };
        // Some games spell out their actions only when they refuse one.
        let texts = match catch_fault(env.attempt(NONSENSE))? {
            Ok(Outcome::Illegal(rejection)) => format!("{rules}\n{}", rejection.reason),
            _ => rules.into(),
        };
        for seed in 0..TRIAL_EPISODES {
            if !found.learn_from_episode(env, &texts, seed)? {
                return Ok(None);
            }
        }
        Ok(Some(found))
    }

    /// False if some turn had no action to be found.
    fn learn_from_episode(
        &mut self,
        env: &mut RewindableTable,
        texts: &str,
        seed: u64,
    ) -> Result<bool, Error> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut is_complete, mut is_stuck) = (true, false);
        let start = env.reset(seed);
        let act = |env: &mut RewindableTable, step, turn: &Turn| -> Result<_, Error> {
            if step < EXPLORED_STEPS {
                self.explore(env, texts, turn, rng)?;
            }
            let mut action = self.try_known(env, turn, rng)?;
            if action.is_none() {
                is_complete = false;
                action = self.guess(env, texts, turn, rng)?;
            }
            is_stuck = action.is_none();
            self.known.extend(action.clone().filter(|it| !self.known.contains(it)));
            Ok(Choice::or_truncate(action))
        };
        play_episode(env, start, 0..TRIAL_STEPS, act, |_, _| Ok(()))?.next_turn()?;
        self.kind = Kind::Tried { is_complete };
        Ok(!is_stuck)
    }

    /// Learns the examples and the guesses that are legal now.
    fn explore(
        &mut self,
        env: &mut RewindableTable,
        texts: &str,
        turn: &Turn,
        rng: &mut impl Rng,
    ) -> Result<(), HostError> {
        let shown = examples(texts).chain(examples(&turn.observation));
        let guesses = self.guesses(texts, turn, rng, GUESSES_TO_MOVE).take(GUESSES_TO_EXPLORE);
        for action in shown.chain(guesses) {
            if !self.known.contains(&action) && is_accepted(env, &action)? {
                self.known.push(action);
            }
        }
        Ok(())
    }

    pub fn why_unsearchable(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Listed => None,
            Kind::Tried { is_complete: true } if self.known.len() <= MOST_SEARCHABLE => None,
            Kind::Sampled | Kind::Tried { .. } => Some(
                "the game lists no legal actions, and has too many to try each. `random` can play it",
            ),
        }
    }

    /// A random action by the game's list, or else by trying the known ones.
    pub fn pick(
        &self,
        env: &mut RewindableTable,
        turn: &Turn,
        rng: &mut impl Rng,
    ) -> Result<Option<String>, Error> {
        match env.legal_actions()?.and_then(|list| take_any(list, rng)) {
            None => Ok(self.try_known(env, turn, rng)?),
            listed => Ok(listed),
        }
    }

    /// The known actions and those that the observation shows, in random order.
    pub fn candidates(&self, turn: &Turn, rng: &mut impl Rng) -> Vec<String> {
        let mut all: Vec<_> =
            examples(&turn.observation).chain(self.known.iter().cloned()).collect();
        all.sort_unstable();
        all.dedup();
        all.shuffle(rng);
        all
    }

    pub fn try_known(
        &self,
        env: &mut RewindableTable,
        turn: &Turn,
        rng: &mut impl Rng,
    ) -> Result<Option<String>, HostError> {
        first_accepted(env, self.candidates(turn, rng))
    }

    /// Varies known actions and the examples in `texts` until one is legal.
    pub fn guess(
        &self,
        env: &mut RewindableTable,
        texts: &str,
        turn: &Turn,
        rng: &mut impl Rng,
    ) -> Result<Option<String>, HostError> {
        first_accepted(env, self.guesses(texts, turn, rng, GUESSES_TO_MOVE))
    }

    /// The distinct, well-formed ones of `count` guesses.
    fn guesses<R: Rng>(
        &self,
        texts: &str,
        turn: &Turn,
        rng: &mut R,
        count: usize,
    ) -> impl Iterator<Item = String> + use<R> {
        let mut guesser = Guesser::new(rng.next_u64(), texts);
        guesser.add_examples(&turn.observation);
        self.known.iter().for_each(|action| guesser.remember(action));
        let mut seen = std::collections::HashSet::new();
        (0..count)
            .filter_map(move |_| guesser.variation())
            .filter(move |it| seen.insert(it.clone()))
    }
}

/// A random action that the game itself offers, by its list or its sampler. Changes no state.
pub(super) fn offered(table: &mut Table, rng: &mut impl Rng) -> Result<Option<String>, Error> {
    match table.legal_actions()?.and_then(|list| take_any(list, rng)) {
        None => table.sample_action(rng.next_u64()),
        listed => Ok(listed),
    }
}

fn listed(table: &mut Table) -> Result<Option<Vec<String>>, Error> {
    Ok(table.legal_actions()?.filter(|list| !list.is_empty()))
}

fn take_any(mut list: Vec<String>, rng: &mut impl Rng) -> Option<String> {
    (!list.is_empty()).then(|| list.swap_remove(rng.random_range(0..list.len())))
}

fn first_accepted(
    env: &mut RewindableTable,
    actions: impl IntoIterator<Item = String>,
) -> Result<Option<String>, HostError> {
    for action in actions {
        if is_accepted(env, &action)? {
            return Ok(Some(action));
        }
    }
    Ok(None)
}

/// An action that crashes the game is not one to play.
fn is_accepted(env: &mut RewindableTable, action: &str) -> Result<bool, HostError> {
    Ok(matches!(catch_fault(env.attempt(action))?, Ok(Outcome::Next(_) | Outcome::Over(_))))
}
