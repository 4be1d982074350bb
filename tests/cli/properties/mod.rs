//! Properties that hold for generated input. The cases are seeded, so every run tries the same.

mod accounting;
mod actions;
mod probing;
mod specifications;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use roundpen_arena::{Description, Game, GameSpec, Harness, Language, NativeGame, Source};

use crate::support::EXECUTOR;

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

fn rust_harness(source: &str) -> Harness {
    EXECUTOR.harness(&Source::new("h.rs", Language::Rust, source.as_bytes())).unwrap()
}

fn native_game(game: impl NativeGame + 'static) -> Game {
    let executor = EXECUTOR.clone().with_native("native", Arc::new(game));
    executor.game(&GameSpec::new("native")).unwrap()
}

fn described(players: u32) -> Description {
    let (name, rules) = ("native".into(), "Answer with a number, such as [1].".into());
    Description { name, rules, players, min_reward: -1.0, max_reward: 1.0 }
}
