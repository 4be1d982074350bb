use std::time::Duration;

use bytesize::{ByteSize, KIB, MIB};
use serde::{Deserialize, Serialize};

use crate::HostError;

/// The fuel that one second on a guest's clock stands for.
pub const FUEL_PER_SECOND: u64 = 10_000_000_000;

/// Live resource handles, in the guest's tables and in the host's.
pub(crate) const MAX_HANDLES: usize = 1_000;
/// Bytes in one request for randomness.
pub(crate) const MAX_RANDOM_BYTES: u64 = MIB;
pub(crate) const MAX_MEMORIES: usize = 2;
pub(crate) const MAX_TABLES: usize = 4;
pub(crate) const MAX_TABLE_ELEMENTS: usize = 50_000;
/// Core instances in one component.
pub(crate) const MAX_CORE_INSTANCES: usize = 100;

/// The arguments of a guest's calls to WASI count against the return size too.
const MIN_RETURN_SIZE: u64 = 16 * KIB;
const MAX_MEMORY: u64 = 4096 * MIB;

/// What one instance may use. The stack limit belongs to the [`Sandbox`](crate::Sandbox).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Fuel for each call, roughly one unit an instruction. Default 3·10¹⁰.
    pub fuel: u64,
    /// Bytes in all linear memories and tables together. Default 256 MiB.
    pub memory: u64,
    /// Bytes that one call may return. Default 1 MiB.
    pub return_size: u64,
    /// How many of the last printed bytes are kept for a fault's message. Default 2 KiB.
    pub output: u64,
    /// Real time for each call: a backstop, since fuel is meant to decide. Default 60 s.
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: 3 * FUEL_PER_SECOND,
            memory: 256 * MIB,
            return_size: MIB,
            output: 2 * KIB,
            timeout: Duration::from_secs(60),
        }
    }
}

impl Limits {
    /// Refuses limits that the sandbox could not honour.
    pub fn validate(&self) -> Result<(), HostError> {
        if self.memory > MAX_MEMORY {
            let most = ByteSize(MAX_MEMORY);
            return Err(HostError::new(format!("the memory limit can be at most {most}")));
        }
        if self.return_size < MIN_RETURN_SIZE {
            let least = ByteSize(MIN_RETURN_SIZE);
            return Err(HostError::new(format!("the return-size limit must be at least {least}")));
        }
        if self.fuel == 0 || self.timeout.is_zero() {
            return Err(HostError::new("the fuel and the timeout must be more than zero"));
        }
        Ok(())
    }
}
