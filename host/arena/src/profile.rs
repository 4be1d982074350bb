//! Which of a harness's functions its fuel went to.
//!
//! Sampling makes wasmtime count a little less fuel, and so would change a harness's clock. The
//! samples are therefore taken of a shadow: a second copy that is given the same turns, and whose
//! answers are thrown away.

use std::collections::BTreeMap;

use roundpen_sandbox::{HostError, Sampler};
use serde::{Deserialize, Serialize};

use crate::seats::Seats;
use crate::{FunctionFuel, Harness, Plan, Turn, catch_fault};

const TOP_LEVEL: &str = "<module>";
const RUNTIME: &str = "<runtime>";
const LARGE_COPIES: &str = "<large copies>";
const UNSAMPLED: &str = "<too little to sample>";
/// Each sample hides a few instructions from the shadow's count. A greater share of the fuel goes
/// missing only in instructions that copy or fill more memory than lies between two samples.
const HIDDEN_BY_SAMPLING: f64 = 0.05;
/// Python can make up names without end.
const MAX_FUNCTIONS: usize = 1000;

/// Samples from any number of episodes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    by_function: BTreeMap<String, u64>,
    /// The fuel of the harness that played, and the part of it for a loading done once for all.
    burnt: u64,
    preloading: u64,
    /// The fuel that was counted for the shadow, without such a loading.
    counted: u64,
}

impl Samples {
    pub fn add(&mut self, other: Self) {
        other.by_function.into_iter().for_each(|(name, fuel)| self.count(name, fuel));
        self.burnt += other.burnt;
        self.preloading += other.preloading;
        self.counted += other.counted;
    }

    fn count(&mut self, name: String, fuel: u64) {
        let fits = self.by_function.len() < MAX_FUNCTIONS || self.by_function.contains_key(&name);
        *self.by_function.entry(if fits { name } else { "<others>".into() }).or_default() += fuel;
    }

    /// The costliest function comes first.
    pub fn into_profile(self) -> Vec<FunctionFuel> {
        let Self { mut by_function, burnt, preloading, counted } = self;
        let (run, sampled) = (burnt - preloading, by_function.values().sum::<u64>());
        let missing = run.saturating_sub(counted);
        let copied = if missing as f64 > HIDDEN_BY_SAMPLING * run as f64 { missing } else { 0 };
        for fuel in by_function.values_mut() {
            *fuel = (u128::from(*fuel) * u128::from(run - copied) / u128::from(sampled)) as u64;
        }
        let unsampled = if sampled == 0 { run - copied } else { 0 };
        for (name, fuel) in
            [(TOP_LEVEL, preloading), (LARGE_COPIES, copied), (UNSAMPLED, unsampled)]
        {
            *by_function.entry(name.into()).or_default() += fuel;
        }
        let row =
            |(function, fuel)| FunctionFuel { function, fuel, share: fuel as f64 / burnt as f64 };
        let mut rows: Vec<_> = by_function.into_iter().filter(|it| it.1 > 0).map(row).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.fuel));
        rows
    }
}

/// The copy of one rollout's harness that is sampled.
pub(crate) struct Shadow {
    seats: Seats,
    sampler: Sampler,
    has_failed: bool,
}

impl Shadow {
    /// None unless the plan asks for a profile.
    pub fn new(harness: &Harness, players: u32, plan: &Plan, rollout: u64) -> Option<Self> {
        let (compiled, locator) = harness.0.profiled.clone().filter(|_| plan.profile)?;
        let sampler = Sampler::new(locator, rollout);
        let seats = Seats::new(&Harness(compiled, harness.1), players, plan).sampled_by(&sampler);
        Some(Self { seats, sampler, has_failed: false })
    }

    pub fn begin_episode(&mut self, seed: u64) {
        self.seats.begin_episode(seed);
        self.has_failed = false;
    }

    /// Makes the calls of a step, in which the harness itself was charged `burnt` and ran `run`.
    pub fn follow(&mut self, turn: &Turn, burnt: u64, run: u64) -> Result<Samples, HostError> {
        let Self { seats, sampler, has_failed } = self;
        let before = seats.fuel_run();
        if !*has_failed {
            let step = seats.propose(turn).and_then(|action| seats.check_choice(turn, &action));
            *has_failed = catch_fault(step)?.is_err();
        }
        let counted = seats.fuel_run() - before;
        let mut samples = Samples { burnt, preloading: burnt - run, counted, ..Samples::default() };
        for (name, fuel) in sampler.take() {
            samples.count(name.unwrap_or_else(|| RUNTIME.into()), fuel);
        }
        Ok(samples)
    }
}
