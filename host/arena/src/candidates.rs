//! Blind guesses at a game's actions, for where there is no checker to ask: those seen in other
//! states, near misses, and junk.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::syntax::{JUNK, Kind, MAX_ACTION_BYTES, Part, examples, parts, splice};

const POOL_SIZE: usize = 128;

/// An action to try on a checker or a game.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub action: String,
    /// Spelled as the game or the harness spells actions, so a checker has no excuse to refuse it.
    pub well_formed: bool,
    /// A word that was taken from prose. The game may ignore it, or read it as another.
    pub borrowed: Option<Range<usize>>,
    /// Whether it was made from an action that seems legal in this state.
    pub is_near: bool,
}

impl Candidate {
    pub fn well_formed(action: impl Into<String>) -> Self {
        Self { action: action.into(), well_formed: true, borrowed: None, is_near: false }
    }

    pub fn junk(action: impl Into<String>) -> Self {
        Self { well_formed: false, ..Self::well_formed(action) }
    }
}

/// Needs nothing but the rules. Stored openings and prompts depend on its every draw, so it stays
/// apart from the probes' mutator.
pub(crate) struct Guesser {
    pub rng: Xoshiro256PlusPlus,
    /// An even sample of the actions that were legal somewhere.
    pool: Vec<String>,
    seen: usize,
    /// The actions that the rules show, which are all there is to go by for unplayed words.
    examples: Vec<String>,
}

impl Guesser {
    pub fn new(seed: u64, rules: &str) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut guesser = Self { rng, pool: Vec::new(), seen: 0, examples: Vec::new() };
        guesser.add_examples(rules);
        guesser
    }

    pub fn add_examples(&mut self, text: &str) {
        self.examples.extend(examples(text));
    }

    pub fn remember(&mut self, action: &str) {
        if action.len() > MAX_ACTION_BYTES {
            return;
        }
        self.seen += 1;
        if self.pool.len() < POOL_SIZE {
            self.pool.push(action.to_owned());
        } else if let Some(old) = self.pool.get_mut(self.rng.random_range(0..self.seen)) {
            action.clone_into(old);
        }
    }

    /// Any kind of candidate. `listed` is what the game says is legal now, if anything.
    pub fn any(&mut self, listed: &[String]) -> Candidate {
        let sources = [listed, listed, &self.pool, &self.pool, &self.examples];
        let source = sources.choose_weighted(&mut self.rng, |source| u8::from(!source.is_empty()));
        let source = source.copied().unwrap_or_default();
        let Some(action) = source.choose(&mut self.rng).cloned() else { return self.junk("") };
        match self.rng.random_range(0..10) {
            0..5 => Candidate::well_formed(action),
            5..8 => self.near(&action),
            _ => self.junk(&action),
        }
    }

    /// A known action or an example after a few changes, unless the draw gave junk.
    pub fn variation(&mut self) -> Option<String> {
        let mut guess = self.any(&[]);
        for _ in 0..self.rng.random_range(0..10) {
            let near = self.near(&guess.action);
            if guess.well_formed && near.well_formed {
                guess = near;
            }
        }
        guess.well_formed.then_some(guess.action)
    }

    /// The action with one number or coordinate changed.
    pub fn near(&mut self, action: &str) -> Candidate {
        let parts = variable_parts(action);
        let Some(part) = parts.choose(&mut self.rng).cloned() else { return self.junk(action) };
        let distance = *[-1, -1, 1, 1, -2, 2, -3, 3, 9].choose(&mut self.rng).expect("not empty");
        let value = (part.value + distance).abs();
        let letter = |first: u8| char::from(first + value.min(25) as u8).to_string();
        Candidate::well_formed(splice(
            action,
            &part.span,
            &match part.kind {
                Kind::Lower => letter(b'a'),
                Kind::Upper => letter(b'A'),
                _ => value.to_string(),
            },
        ))
    }

    /// Junk, or the action with a piece cut out.
    fn junk(&mut self, action: &str) -> Candidate {
        Candidate::junk(match variable_parts(action).choose(&mut self.rng) {
            Some(part) if self.rng.random() => splice(action, &part.span, ""),
            _ => (*JUNK.choose(&mut self.rng).expect("not empty")).to_owned(),
        })
    }
}

/// Numbers, and the letters of coordinates such as `e4`.
fn variable_parts(action: &str) -> Vec<Part> {
    let parts = parts(action);
    let is_number_at = |at: usize, start| {
        parts.get(at).is_some_and(|it| it.kind == Kind::Number && it.span.start == start)
    };
    let variable = parts.iter().enumerate().filter(|(at, part)| {
        part.kind == Kind::Number || part.is_ordered() && is_number_at(at + 1, part.span.end)
    });
    variable.map(|(_, part)| part.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_vary_numbers_and_coordinates_but_keep_the_spelling() {
        let parts = |action: &'static str| -> Vec<_> {
            variable_parts(action).into_iter().map(|part| &action[part.span]).collect()
        };
        assert_eq!(parts("[e2e4q]"), ["e", "2", "e", "4"]);
        assert_eq!(parts("[col3, 12] é7"), ["3", "12", "7"]);
        let mut guesser = Guesser::new(0, "");
        let mut near: Vec<_> = (0..200).map(|_| guesser.near("[bid 1]").action).collect();
        near.sort();
        near.dedup();
        assert_eq!(near, ["[bid 0]", "[bid 10]", "[bid 1]", "[bid 2]", "[bid 3]", "[bid 4]"]);
    }
}
