//! Clocks that advance with fuel, and a sleep that spends it.

use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::clocks::{monotonic_clock, wall_clock};
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use crate::InstanceState;

/// Where the wall clock starts: 2026-01-01, midnight UTC.
const EPOCH_SECONDS: u64 = 1_767_225_600;
const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

/// A guest has nothing else to wait for, so a wait is paid for and over as soon as it is asked for.
struct Elapsed;

#[async_trait::async_trait]
impl Pollable for Elapsed {
    async fn ready(&mut self) {}
}

impl monotonic_clock::Host for InstanceState {
    fn now(&mut self) -> Result<u64> {
        Ok(self.meter.nanoseconds())
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        self.subscribe_duration(when.saturating_sub(self.meter.nanoseconds()))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        self.meter.sleep(nanoseconds);
        let elapsed = self.resources.push(Elapsed)?;
        subscribe(&mut self.resources, elapsed)
    }
}

impl wall_clock::Host for InstanceState {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let elapsed = self.meter.nanoseconds();
        Ok(wall_clock::Datetime {
            seconds: EPOCH_SECONDS + elapsed / NANOSECONDS_PER_SECOND,
            nanoseconds: (elapsed % NANOSECONDS_PER_SECOND) as u32,
        })
    }

    fn resolution(&mut self) -> Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime { seconds: 0, nanoseconds: 1 })
    }
}
