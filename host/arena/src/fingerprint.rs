//! Tells repeated episodes from distinct ones.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A browser reads no larger whole number from JSON exactly.
const MASK: u64 = (1 << 53) - 1;

/// A hash of an episode's observations and rewards. Runs store it.
///
/// Actions are left out, or another spelling of the same move would make a new episode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    #[inline]
    pub(crate) fn add_observation(&mut self, observation: &str) {
        self.0 = xxh3_64_with_seed(observation.as_bytes(), self.0) & MASK;
    }

    pub(crate) fn with_rewards(self, rewards: Option<&[f64]>) -> Self {
        rewards.into_iter().flatten().fold(self, |it, reward| it.with(reward.to_bits()))
    }

    /// The same episode from another seat is another one to its player.
    pub fn in_seat(self, seat: usize) -> Self {
        self.with(seat as u64)
    }

    fn with(self, number: u64) -> Self {
        Self(xxh3_64_with_seed(&number.to_le_bytes(), self.0) & MASK)
    }
}
