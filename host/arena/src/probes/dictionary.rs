//! The words, letters and numbers that a game's text offers for its actions.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Rng;
use crate::syntax::{Kind, Part, examples, parts};

/// Only an observation's start and end are read, which tend to hold the rules and the state.
const HEAD_BYTES: usize = 1500;
const TAIL_BYTES: usize = 1500;
/// A replacement mostly comes from this near the old part, since options are named side by side.
const NEIGHBOURS: usize = 5;

pub(super) struct Dictionary {
    text: String,
    parts: Vec<Part>,
    /// What the observation has in brackets.
    pub shown: Vec<String>,
}

impl Dictionary {
    pub fn new(rules: &str, observation: &str) -> Self {
        let tail = observation.ceil_char_boundary(observation.len().saturating_sub(TAIL_BYTES));
        let head = &observation[..observation.floor_char_boundary(HEAD_BYTES.min(tail))];
        let rules = &rules[..rules.floor_char_boundary(HEAD_BYTES)];
        let rules = if observation.contains(rules) { "" } else { rules };
        let gap = if head.len() < tail { "\n" } else { "" };
        let text = [rules, "\n", head, gap, &observation[tail..]].concat();
        let shown = examples(&text[rules.len()..]).collect();
        Self { parts: parts(&text), text, shown }
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn has(&self, part: &Part) -> bool {
        self.parts.iter().any(|it| it.kind == part.kind && it.value == part.value)
    }

    /// Another part of the same kind, with its text.
    pub fn instead_of(&self, old: &Part, rng: &mut Rng) -> Option<(&Part, &str)> {
        let mut near = self.parts.as_slice();
        if rng.random_bool(0.6) && !near.is_empty() {
            let start = rng.random_range(0..near.len());
            let is_old = |at: &usize| near[*at].kind == old.kind && near[*at].value == old.value;
            if let Some(at) = (start..near.len()).chain(0..start).find(is_old) {
                near = &near[at.saturating_sub(NEIGHBOURS)..near.len().min(at + NEIGHBOURS + 1)];
            }
        }
        let tries = if old.kind == Kind::Word { 8 } else { 24 };
        let mut drawn = (0..tries).filter_map(|_| near.choose(rng));
        let new = drawn.find(|it| it.kind == old.kind && it.value != old.value)?;
        Some((new, &self.text[new.span.clone()]))
    }
}
