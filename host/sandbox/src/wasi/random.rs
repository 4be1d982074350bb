//! One seeded generator behind all of WASI's randomness.

use rand::Rng;
use wasmtime::Result;
use wasmtime_wasi::p2::bindings::random::{insecure, insecure_seed, random};

use crate::InstanceState;
use crate::limits::MAX_RANDOM_BYTES;

/// A named algorithm, because `SmallRng` and `StdRng` may change between versions of `rand`.
pub(crate) type Generator = rand::rngs::Xoshiro256PlusPlus;

const FUEL_PER_BYTE: u64 = 2;

impl random::Host for InstanceState {
    fn get_random_bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        wasmtime::ensure!(
            length <= MAX_RANDOM_BYTES,
            "asked for {length} random bytes at once; the limit is {MAX_RANDOM_BYTES}"
        );
        self.meter.charge(length * FUEL_PER_BYTE);
        let mut bytes = vec![0; length as usize];
        self.generator.fill_bytes(&mut bytes);
        Ok(bytes)
    }

    fn get_random_u64(&mut self) -> Result<u64> {
        Ok(self.generator.next_u64())
    }
}

impl insecure::Host for InstanceState {
    fn get_insecure_random_bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        random::Host::get_random_bytes(self, length)
    }

    fn get_insecure_random_u64(&mut self) -> Result<u64> {
        random::Host::get_random_u64(self)
    }
}

impl insecure_seed::Host for InstanceState {
    fn insecure_seed(&mut self) -> Result<(u64, u64)> {
        Ok((self.generator.next_u64(), self.generator.next_u64()))
    }
}
