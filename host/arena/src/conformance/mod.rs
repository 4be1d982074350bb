//! Checks that a game keeps the promises of wit/game.wit, by playing it at random.

mod findings;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub use findings::{Conformance, Promise, Violation};
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, HostError, clip};

use crate::candidates::Guesser;
use crate::rewindable::RewindableTable;
use crate::syntax::{NONSENSE, bracketed, same_action};
use crate::{Choice, Env, Game, Outcome, Table, Turn, play_episode};

const ATTEMPTS_PER_STATE: usize = 12;
/// For finding any legal action in a game that lists none.
const MAX_ATTEMPTS: usize = 150;

enum Broken {
    Promise(Promise, String),
    Host(HostError),
}

impl<E: Into<Error>> From<E> for Broken {
    fn from(error: E) -> Self {
        match error.into() {
            Error::Guest(fault) => Self::Promise(Promise::NeverCrashes, fault.to_string()),
            Error::Host(error) => Self::Host(error),
        }
    }
}

fn require(holds: bool, promise: Promise, message: impl FnOnce() -> String) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken::Promise(promise, message())) }
}

/// Plays the episodes with seeds from 0, each for at most `steps` steps.
pub fn check(game: &Game, episodes: u64, steps: u64) -> Result<Conformance, HostError> {
    let mut check = Check {
        game,
        env: RewindableTable::new(Table::without_restoring(game)),
        guesser: Guesser::new(0, &game.description().rules),
        known: HashMap::new(),
        foreseen: None,
        result: Conformance { rejects_nonsense: true, ..Conformance::default() },
    };
    for seed in 0..episodes {
        match check.episode(seed, steps) {
            Ok(()) => {}
            Err(Broken::Host(error)) => return Err(error),
            Err(Broken::Promise(promise, message)) => {
                let actions = check.env.played().to_vec();
                check.result.violation = Some(Violation { promise, message, seed, actions });
                break;
            }
        }
    }
    Ok(check.result)
}

struct Check<'a> {
    game: &'a Game,
    env: RewindableTable,
    guesser: Guesser,
    /// The hash of each list and verdict so far, by the hash of its observation and action.
    known: HashMap<u64, u64>,
    /// The outcome that the action being played had when it was attempted.
    foreseen: Option<Outcome>,
    result: Conformance,
}

impl Env for Check<'_> {
    fn step(&mut self, action: &str) -> Result<Outcome, Error> {
        self.env.step(action)
    }
}

impl Check<'_> {
    fn episode(&mut self, seed: u64, steps: u64) -> Result<(), Broken> {
        // The witness is a new instance that only plays: no copies, no attempts, no past.
        let mut witness = Table::new(self.game);
        let turn = self.env.reset(seed)?;
        require(turn == witness.reset(seed)?, Promise::Repeatable, || {
            "the same seed gave another first turn in a new instance".into()
        })?;
        self.result.copies_state = self.env.table.save(0)?;
        self.result.rejects_nonsense &= matches!(self.attempt(NONSENSE)?, Outcome::Illegal(_));
        let act = |check: &mut Self, _, turn: &Turn| check.examine(turn, seed);
        let result = play_episode(self, Ok(turn), 0..steps, act, |check, step| {
            let Some(outcome) = step.outcome else { return Ok(()) };
            let agrees =
                witness.step(step.action)? == *outcome && step.outcome == check.foreseen.as_ref();
            check.result.moves += 1;
            require(agrees, check.promise_of_undoing(), || {
                "the last action has another outcome after other actions were tried and taken back"
                    .into()
            })
        })?;
        if result.next_turn()?.is_none() {
            self.result.finished_episodes += 1;
            self.observe_all()?;
        }
        Ok(())
    }

    /// Tries actions in one state, and chooses one of the legal ones that it found.
    fn examine(&mut self, turn: &Turn, seed: u64) -> Result<Choice, Broken> {
        self.result.states += 1;
        self.env.come_back()?;
        self.observe_all()?;
        let listed = self.env.table.legal_actions()?;
        self.result.lists_actions |= listed.is_some();
        require(listed.as_ref().is_none_or(|list| !list.is_empty()), Promise::ExactList, || {
            "the episode goes on, but the list of actions is empty".into()
        })?;
        let mut sorted = listed.clone();
        sorted.iter_mut().for_each(|list| list.sort());
        self.same_as_before((&turn.observation, "the list"), sorted, "the list of actions")?;

        let examples = listed.clone().unwrap_or_else(|| bracketed(&turn.observation));
        let mut legal = Vec::new();
        for attempt in 0..MAX_ATTEMPTS {
            if attempt >= ATTEMPTS_PER_STATE && !legal.is_empty() {
                break;
            }
            let candidate = self.guesser.any(&examples);
            let (action, outcome) = (&candidate.action, self.attempt(&candidate.action)?);
            let accepted = !matches!(outcome, Outcome::Illegal(_));
            if accepted && legal.is_empty() {
                self.require_unchanged(turn)?;
            }
            if !matches!(&outcome, Outcome::Illegal(rejection) if rejection.hidden) {
                let what = format!("the verdict on {action:?}");
                self.same_as_before((&turn.observation, action), accepted, &what)?;
            }
            if let Some(list) = &listed {
                require(accepted || !list.contains(action), Promise::ExactList, || {
                    format!("{action:?} is listed, but rejected")
                })?;
                if accepted && candidate.well_formed {
                    require(self.is_listed(action, &outcome, list)?, Promise::ExactList, || {
                        format!("{action:?} is accepted, but not listed")
                    })?;
                }
            }
            if accepted && candidate.well_formed {
                legal.push((candidate.action, outcome));
            }
        }
        if let Some(example) = examples.first().filter(|_| self.result.states % 4 == seed % 4) {
            hostile_texts(example).iter().try_for_each(|text| self.attempt(text).map(drop))?;
        }

        self.require_unchanged(turn)?;
        let action;
        (action, self.foreseen) = legal.choose(&mut self.guesser.rng).cloned().unzip();
        // A state without a list, in a game that has lists, takes any text and shows no syntax.
        if listed.is_some() || !self.result.lists_actions {
            action.iter().for_each(|action| self.guesser.remember(action));
        }
        Ok(Choice::or_truncate(action))
    }

    fn require_unchanged(&mut self, turn: &Turn) -> Result<(), Broken> {
        self.env.come_back()?;
        let observation = self.env.table.observe(turn.player)?;
        require(observation == turn.observation, self.promise_of_undoing(), || {
            "the observation is another after an action was tried and taken back".into()
        })
    }

    fn promise_of_undoing(&self) -> Promise {
        if self.result.copies_state { Promise::IndependentCopies } else { Promise::Repeatable }
    }

    /// Whether the list has the action in any spelling. Two actions with one outcome are the same.
    fn is_listed(
        &mut self,
        action: &str,
        outcome: &Outcome,
        list: &[String],
    ) -> Result<bool, Broken> {
        if list.iter().any(|listed| same_action(listed, action)) {
            return Ok(true);
        }
        for listed in list {
            if self.attempt(listed)? == *outcome {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn attempt(&mut self, action: &str) -> Result<Outcome, Broken> {
        self.result.attempts += 1;
        self.env.attempt(action).map_err(|error| match error.into() {
            Broken::Promise(promise, message) => {
                Broken::Promise(promise, format!("on {:?}: {message}", clip(action, 100)))
            }
            host => host,
        })
    }

    fn observe_all(&mut self) -> Result<(), Broken> {
        for player in 0..self.game.description().players {
            self.env.table.observe(player)?;
        }
        Ok(())
    }

    fn same_as_before(
        &mut self,
        question: impl Hash,
        answer: impl Hash,
        what: &str,
    ) -> Result<(), Broken> {
        let answer = hash(answer);
        let is_same = *self.known.entry(hash(question)).or_insert(answer) == answer;
        let message = || format!("{what} was another in a state with the same observation");
        require(is_same, Promise::KeepsSecrets, message)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What parsers tend to trip over.
fn hostile_texts(example: &str) -> [String; 8] {
    let with_digits = |digits: &str| example.replace(|c: char| c.is_ascii_digit(), digits);
    [
        with_digits("0"),
        with_digits("-1"),
        with_digits(&"9".repeat(30)),
        with_digits("٣"),
        with_digits("é"),
        example.repeat(50),
        "[".repeat(1000),
        "\0\n[\u{1f40e} \u{202e}]".to_owned(),
    ]
}
