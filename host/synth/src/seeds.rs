//! Where the seeds of an evaluation start, if no candidate may foresee them.
//!
//! All fit in 32 bits. Confirmations and challenges take the lower half and the test the upper,
//! so that the test's seeds have decided nothing.

use roundpen_store::SeedKey;

const HALF: u64 = 1 << 31;
/// The seeds that one evaluation may use, its probes included.
const ROOM: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub(crate) struct Seeds<'a> {
    pub key: &'a SeedKey,
    pub scope: &'a str,
}

impl Seeds<'_> {
    pub fn confirmation(&self, node: u32) -> u64 {
        self.start(&format!("confirmation/{node}"))
    }

    /// Where a policy and the best one so far are compared.
    pub fn challenge(&self, node: u32) -> u64 {
        self.start(&format!("challenge/{node}"))
    }

    pub fn test(&self) -> u64 {
        HALF + self.start("test")
    }

    fn start(&self, purpose: &str) -> u64 {
        self.key.number(&format!("{}/{purpose}", self.scope)) % (HALF - ROOM)
    }
}

/// Where the episodes of an iteration's tools start. They lie below all seeds of the test.
pub(crate) fn practice(seed: u64, iteration: u32) -> u64 {
    seed.wrapping_add(ROOM + (u64::from(iteration) << 15)) % (HALF - ROOM)
}
