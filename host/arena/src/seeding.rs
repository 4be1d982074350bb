//! What a harness is seeded with.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// How a harness's seed follows from the episode's seed and the seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seeding {
    /// By a hash, which keeps the harness from working out the episode's seed.
    #[default]
    Hashed,
    /// As in release 0.1.0. The calls that its matches recorded fit no other games.
    Plain,
}

impl Seeding {
    pub(crate) fn seed(self, episode_seed: u64, seat: u32) -> u64 {
        match self {
            Self::Hashed => {
                let hash = Sha256::new_with_prefix("roundpen harness")
                    .chain_update(episode_seed.to_le_bytes())
                    .chain_update(seat.to_le_bytes())
                    .finalize();
                u64::from_le_bytes(*hash.first_chunk().expect("a hash has 32 bytes"))
            }
            Self::Plain => {
                let mut seeds = Xoshiro256PlusPlus::seed_from_u64(episode_seed);
                (0..=seat).fold(0, |_, _| seeds.next_u64())
            }
        }
    }
}
