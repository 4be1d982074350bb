//! Generated trials, edits and lists. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more.

mod gate;
mod merge;
mod reading;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
