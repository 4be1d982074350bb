//! Blind guesses at a game's actions, for where there is no checker to ask: those seen in other
//! states, near misses, and junk.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const POOL_SIZE: usize = 128;
/// Longer actions are prose, which is not worth varying.
pub(crate) const MAX_ACTION_BYTES: usize = 256;

/// No game with a syntax takes this.
pub(crate) const NONSENSE: &str = "qzx vwk";
pub(crate) const JUNK: [&str; 10] =
    [NONSENSE, "", "[]", "[", "]", "[qzx]", "[-1]", "[9999]", "[9999, 9999]", "I am not sure."];

pub(crate) struct Candidate {
    pub action: String,
    /// Spelled as the game or the harness spells actions, so a checker has no excuse to refuse it.
    pub well_formed: bool,
}

pub(crate) struct Candidates {
    pub dice: Xoshiro256PlusPlus,
    /// An even sample of the actions that were legal somewhere.
    pool: Vec<String>,
    seen: usize,
    /// The actions that the rules show, which are all there is to go by for unplayed words.
    examples: Vec<String>,
}

impl Candidates {
    pub fn new(seed: u64, rules: &str) -> Self {
        let dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut candidates = Self { dice, pool: Vec::new(), seen: 0, examples: Vec::new() };
        candidates.add_examples(rules);
        candidates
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
        } else if let Some(old) = self.pool.get_mut(self.dice.random_range(0..self.seen)) {
            action.clone_into(old);
        }
    }

    /// Any kind of candidate. `listed` is what the game says is legal now, if anything.
    pub fn any(&mut self, listed: &[String]) -> Candidate {
        let sources = [listed, listed, &self.pool, &self.pool, &self.examples];
        let source = sources.choose_weighted(&mut self.dice, |source| u8::from(!source.is_empty()));
        let source = source.copied().unwrap_or_default();
        let Some(action) = source.choose(&mut self.dice).cloned() else { return self.junk("") };
        match self.dice.random_range(0..10) {
            0..5 => Candidate { action, well_formed: true },
            5..8 => self.near(&action),
            _ => self.junk(&action),
        }
    }

    /// The action with one number or coordinate changed.
    pub fn near(&mut self, action: &str) -> Candidate {
        let parts = variable_parts(action);
        let Some(part) = parts.choose(&mut self.dice).cloned() else { return self.junk(action) };
        let old = &action[part.clone()];
        let distance = *[-1, -1, 1, 1, -2, 2, -3, 3, 9].choose(&mut self.dice).expect("not empty");
        let new = match old.parse::<u32>() {
            Ok(number) => (i64::from(number) + distance).abs().to_string(),
            Err(_) => shifted_letter(old.as_bytes()[0], distance).to_string(),
        };
        let action = [&action[..part.start], &new, &action[part.end..]].concat();
        Candidate { action, well_formed: true }
    }

    /// Junk, or the action with a piece cut out.
    fn junk(&mut self, action: &str) -> Candidate {
        let action = match variable_parts(action).choose(&mut self.dice) {
            Some(part) if self.dice.random() => {
                [&action[..part.start], &action[part.end..]].concat()
            }
            _ => (*JUNK.choose(&mut self.dice).expect("not empty")).to_owned(),
        };
        Candidate { action, well_formed: false }
    }
}

/// The actions that a text gives as examples.
pub(crate) fn examples(text: &str) -> impl Iterator<Item = String> + use<> {
    // A lone letter, as in `[w]`, is another spelling of a word. X and N stand for numbers.
    let is_abbreviation =
        |text: &str| matches!(text.as_bytes(), [_, letter, _] if letter.is_ascii_alphabetic());
    let examples = bracketed(text).into_iter().filter(move |example| !is_abbreviation(example));
    examples.map(|example| example.replace(" X]", " 1]").replace(" N]", " 1]"))
}

/// What a text has in brackets, the latest first.
pub(crate) fn bracketed(text: &str) -> Vec<String> {
    let parts = text.rsplit('[').filter_map(|part| part.split_once(']'));
    let short = parts.filter(|(inside, _)| inside.len() <= MAX_ACTION_BYTES);
    let mut examples: Vec<_> = short.map(|(inside, _)| format!("[{inside}]")).take(200).collect();
    examples.dedup();
    examples
}

/// Numbers, and the letters of coordinates such as `e4`.
fn variable_parts(action: &str) -> Vec<Range<usize>> {
    const MAX_DIGITS: usize = 9;
    let bytes = action.as_bytes();
    let is_letter = |at: Option<usize>| at.is_some_and(|at| bytes[at].is_ascii_alphabetic());
    let (mut parts, mut start) = (Vec::new(), 0usize);
    for run in bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() && run.len() <= MAX_DIGITS {
            if is_letter(start.checked_sub(1)) && !is_letter(start.checked_sub(2)) {
                parts.push(start - 1..start);
            }
            parts.push(start..start + run.len());
        }
        start += run.len();
    }
    parts
}

fn shifted_letter(letter: u8, distance: i64) -> char {
    let first = if letter.is_ascii_lowercase() { b'a' } else { b'A' };
    char::from(first + (i64::from(letter - first) + distance).unsigned_abs().min(25) as u8)
}

/// What stands between an action's spaces and punctuation.
pub(crate) fn words(action: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
    action.split(separates).filter(|word| !word.is_empty())
}

/// Whether two spellings differ only in case, spacing and punctuation.
pub fn same_action(one: &str, other: &str) -> bool {
    let mut others = words(other);
    words(one).all(|word| others.next().is_some_and(|other| word.eq_ignore_ascii_case(other)))
        && others.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_vary_numbers_and_coordinates_but_keep_the_spelling() {
        let parts = |action: &'static str| -> Vec<_> {
            variable_parts(action).into_iter().map(|part| &action[part]).collect()
        };
        assert_eq!(parts("[e2e4q]"), ["e", "2", "e", "4"]);
        assert_eq!(parts("[col3, 12] é7"), ["3", "12", "7"]);
        let mut candidates = Candidates::new(0, "");
        let mut near: Vec<_> = (0..200).map(|_| candidates.near("[bid 1]").action).collect();
        near.sort();
        near.dedup();
        assert_eq!(near, ["[bid 0]", "[bid 10]", "[bid 1]", "[bid 2]", "[bid 3]", "[bid 4]"]);
    }

    #[test]
    fn spellings_of_one_action_are_the_same() {
        assert!(same_action("[2, 3]", "2 3") && same_action("[Up]", "[up]"));
        assert!(!same_action("[2, 3]", "[23]") && !same_action("[2]", "[2, 3]"));
        assert!(!same_action("[K♠]", "[K♥]"));
    }
}
