//! Checks that a game keeps the promises of wit/game.wit, by playing it at random.

mod findings;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub use findings::{Conformance, Promise, Violation};
use rand::seq::IndexedRandom;
use roundpen_sandbox::{Error, HostError, clip};

use crate::candidates::{Candidates, NONSENSE, bracketed, same_action};
use crate::trial::Trial;
use crate::{Game, Outcome, Table, Turn};

const ATTEMPTS_PER_STATE: usize = 12;
/// For finding any legal action in a game that lists none.
const MAX_ATTEMPTS: usize = 150;

enum Broken {
    Promise(Promise, String),
    Host(HostError),
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        match error {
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
        trial: Trial::new(Table::without_restoring(game)),
        candidates: Candidates::new(0, &game.description().rules),
        known: HashMap::new(),
        result: Conformance { rejects_nonsense: true, ..Conformance::default() },
    };
    for seed in 0..episodes {
        match check.episode(seed, steps) {
            Ok(()) => {}
            Err(Broken::Host(error)) => return Err(error),
            Err(Broken::Promise(promise, message)) => {
                let actions = check.trial.played().to_vec();
                check.result.violation = Some(Violation { promise, message, seed, actions });
                break;
            }
        }
    }
    Ok(check.result)
}

struct Check<'a> {
    game: &'a Game,
    trial: Trial,
    candidates: Candidates,
    /// By hashes: the answer that a question got before, behind the same observation.
    known: HashMap<u64, u64>,
    result: Conformance,
}

impl Check<'_> {
    fn episode(&mut self, seed: u64, steps: u64) -> Result<(), Broken> {
        // The witness is a new instance that only plays: no copies, no attempts, no past.
        let mut witness = Table::new(self.game);
        let mut turn = self.trial.reset(seed)?;
        require(turn == witness.reset(seed)?, Promise::Repeatable, || {
            "the same seed gave another first turn in a new instance".into()
        })?;
        self.result.copies_state = self.trial.table.save(0)?;
        self.result.rejects_nonsense &= matches!(self.attempt(NONSENSE)?, Outcome::Illegal(_));
        for _ in 0..steps {
            let Some((action, foreseen)) = self.examine(&turn, seed)? else { return Ok(()) };
            let (outcome, witnessed) = (self.trial.play(&action)?, witness.step(&action)?);
            self.result.moves += 1;
            let promise = self.promise_of_undoing();
            require(outcome == foreseen && outcome == witnessed, promise, || {
                "the last action has another outcome after other actions were tried and taken back"
                    .into()
            })?;
            let Outcome::Next(next) = outcome else {
                self.result.finished_episodes += 1;
                return self.observe_all();
            };
            turn = next;
        }
        Ok(())
    }

    /// Tries actions in one state. Returns a legal one, if any was found, with its outcome.
    fn examine(&mut self, turn: &Turn, seed: u64) -> Result<Option<(String, Outcome)>, Broken> {
        self.result.states += 1;
        self.trial.come_back()?;
        self.observe_all()?;
        let listed = self.trial.table.legal_actions()?;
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
            let candidate = self.candidates.any(&examples);
            let (action, outcome) = (&candidate.action, self.attempt(&candidate.action)?);
            let accepted = !matches!(outcome, Outcome::Illegal(_));
            if accepted && legal.is_empty() {
                self.require_unchanged(turn)?;
            }
            if !matches!(&outcome, Outcome::Illegal(rejection) if rejection.hidden) {
                self.same_as_before(
                    (&turn.observation, action),
                    accepted,
                    &format!("the verdict on {action:?}"),
                )?;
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
        let chosen = legal.choose(&mut self.candidates.dice).cloned();
        // Where any text is taken, it is no sample of the game's syntax.
        if let Some((action, _)) =
            chosen.as_ref().filter(|_| listed.is_some() || !self.result.lists_actions)
        {
            self.candidates.remember(action);
        }
        Ok(chosen)
    }

    fn require_unchanged(&mut self, turn: &Turn) -> Result<(), Broken> {
        self.trial.come_back()?;
        let observation = self.trial.table.observe(turn.player)?;
        require(observation == turn.observation, self.promise_of_undoing(), || {
            "the observation is another after an action was tried and taken back".into()
        })
    }

    fn promise_of_undoing(&self) -> Promise {
        if self.result.copies_state { Promise::IndependentCopies } else { Promise::Repeatable }
    }

    /// In any spelling: two actions with one outcome are the same.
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
        self.trial.attempt(action).map_err(|error| match error.into() {
            Broken::Promise(promise, message) => {
                Broken::Promise(promise, format!("on {:?}: {message}", clip(action, 100)))
            }
            host => host,
        })
    }

    fn observe_all(&mut self) -> Result<(), Broken> {
        for player in 0..self.game.description().players {
            self.trial.table.observe(player)?;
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
        require(
            *self.known.entry(hash(question)).or_insert(answer) == answer,
            Promise::KeepsSecrets,
            || format!("{what} was another in a state with the same observation"),
        )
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
