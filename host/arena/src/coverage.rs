//! How often each feature of a state, an action or a verdict has been seen.

use nohash_hasher::{IntMap, IntSet, IsEnabled};
use xxhash_rust::xxh3::xxh3_64;

/// Past this, a new feature counts as new each time, which costs no memory.
const MAX_FEATURES: usize = 1 << 18;

/// The hash of something that can be seen again. It is the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Feature(pub u64);

impl Feature {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }

    pub fn and(self, number: u64) -> Self {
        let mixed =
            (self.0.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(mixed ^ mixed >> 32)
    }

    /// Amounts within about an eighth of each other are alike.
    pub fn and_roughly(self, amount: u64) -> Self {
        let dropped_bits = amount.max(1).ilog2().saturating_sub(3);
        self.and(amount >> dropped_bits << dropped_bits)
    }

    /// Reasons of one kind differ in the numbers and the action that they quote.
    pub fn of_reason(reason: &str, action: &str) -> Self {
        let is_plain = |word: &&str| {
            word.len() > 1
                && word.bytes().all(|it| it.is_ascii_alphabetic())
                && !action.contains(word)
        };
        let words = reason.split([' ', '.', ',', ':', '\n']).filter(is_plain).take(12);
        words.fold(Self::default(), |kind, word| kind.and(Self::of(word).0))
    }
}

/// A feature is a hash already, so maps need not hash it again.
impl IsEnabled for Feature {}

pub(crate) type FeatureMap<T> = IntMap<Feature, T>;
pub(crate) type FeatureSet = IntSet<Feature>;

#[derive(Default)]
pub(crate) struct Coverage(FeatureMap<u32>);

impl Coverage {
    pub fn count(&self, feature: Feature) -> u32 {
        self.0.get(&feature).copied().unwrap_or(0)
    }

    /// Returns how often it had been seen before.
    pub fn see(&mut self, feature: Feature) -> u32 {
        if let Some(count) = self.0.get_mut(&feature) {
            return std::mem::replace(count, count.saturating_add(1));
        }
        if self.0.len() < MAX_FEATURES {
            self.0.insert(feature, 1);
        }
        0
    }

    /// 1 for what has never been seen, and less with each sighting.
    pub fn novelty(&self, feature: Feature) -> f64 {
        1.0 / (1.0 + f64::from(self.count(feature)))
    }
}
