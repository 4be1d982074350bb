//! Clocks that advance with fuel, and a sleep that spends it.

use rand::{Rng, SeedableRng};
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::clocks::{monotonic_clock, wall_clock};
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use super::Generator;
use crate::InstanceState;

/// The earliest start of the wall clock: 2026-01-01, midnight UTC.
const EPOCH_SECONDS: u64 = 1_767_225_600;
const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;
/// Eight and a half years, so that the time fits in a signed 32-bit count of seconds.
const WALL_SPREAD: u64 = (1 << 28) * NANOSECONDS_PER_SECOND;
/// 48 days, so that a float of seconds still tells nanoseconds apart.
const MONOTONIC_SPREAD: u64 = (1 << 22) * NANOSECONDS_PER_SECOND;

/// Where the clocks start, in nanoseconds. They are seeded, as programs seed generators from them.
pub(crate) struct ClockOrigins {
    wall: u64,
    monotonic: u64,
}

impl ClockOrigins {
    pub fn new(seed: u64) -> Self {
        // The clocks get a generator of their own, so that they tell nothing of the random bytes.
        let mut generator = Generator::seed_from_u64(!seed);
        let wall = generator.next_u64() % WALL_SPREAD;
        Self { wall, monotonic: generator.next_u64() % MONOTONIC_SPREAD }
    }
}

/// A guest has nothing else to wait for, so a wait is paid for and over as soon as it is asked for.
struct Elapsed;

#[async_trait::async_trait]
impl Pollable for Elapsed {
    async fn ready(&mut self) {}
}

impl monotonic_clock::Host for InstanceState {
    fn now(&mut self) -> Result<u64> {
        Ok(self.clocks.monotonic + self.meter.nanoseconds())
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = monotonic_clock::Host::now(self)?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        self.meter.sleep(nanoseconds);
        let elapsed = self.resources.push(Elapsed)?;
        subscribe(&mut self.resources, elapsed)
    }
}

impl wall_clock::Host for InstanceState {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let elapsed = self.clocks.wall + self.meter.nanoseconds();
        Ok(wall_clock::Datetime {
            seconds: EPOCH_SECONDS + elapsed / NANOSECONDS_PER_SECOND,
            nanoseconds: (elapsed % NANOSECONDS_PER_SECOND) as u32,
        })
    }

    fn resolution(&mut self) -> Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime { seconds: 0, nanoseconds: 1 })
    }
}
