//! One budget for all of an instance's memories and tables.

use std::io;

use bytesize::ByteSize;
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};
use wasmtime::ResourceLimiter;

use crate::HostError;
use crate::limits::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};

/// Why growth failed during the running call.
pub(crate) enum Shortage {
    /// The guest asked for more than its limit.
    Limit,
    /// It asked for a longer table than any may be.
    TableLength,
    /// It asked for more than the maximum in its own code.
    OwnMaximum,
}

pub(crate) struct MemoryBudget {
    pub bytes_left: u64,
    pub shortage: Option<Shortage>,
    /// The size of the memory that was last made or grown, and its size before that.
    pub size: usize,
    earlier_size: usize,
}

impl MemoryBudget {
    pub fn new(bytes: u64) -> Self {
        Self { bytes_left: bytes, shortage: None, size: 0, earlier_size: 0 }
    }

    /// A refusal is no trap: the guest may report it better, with a traceback.
    fn take(&mut self, bytes: usize, past_maximum: Option<Shortage>) -> bool {
        match (self.bytes_left.checked_sub(bytes as u64), past_maximum) {
            (Some(left), None) => {
                self.bytes_left = left;
                return true;
            }
            (Some(_), shortage) => self.shortage = shortage,
            (None, _) => self.shortage = Some(Shortage::Limit),
        }
        false
    }
}

/// Whether the system refused memory. The pool says so with one type, and plain mappings with another.
pub(crate) fn is_out_of_memory(error: &wasmtime::Error) -> bool {
    error.downcast_ref() == Some(&Errno::NOMEM)
        || error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::OutOfMemory)
}

pub(crate) fn machine_is_full(cause: wasmtime::Error) -> HostError {
    let what = match getrlimit(Resource::As).current.map(ByteSize) {
        Some(most) => format!("`ulimit -v` allows {most}, which is too little for these guests"),
        None => "the machine has no memory left for a guest within its limit".to_owned(),
    };
    HostError::because(what, cause)
}

fn past_own_maximum(desired: usize, maximum: Option<usize>) -> Option<Shortage> {
    maximum.is_some_and(|most| desired > most).then_some(Shortage::OwnMaximum)
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let is_granted = self.take(desired - current, past_own_maximum(desired, maximum));
        (self.size, self.earlier_size) = (if is_granted { desired } else { current }, current);
        Ok(is_granted)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        self.size = self.earlier_size;
        // The machine's shortage is an error of the host's: a guest that could catch it would
        // play differently on a smaller machine.
        if is_out_of_memory(&error) {
            return Err(machine_is_full(error).into());
        }
        // Growth past 4 GiB fails too, without the budget being asked.
        self.shortage = Some(Shortage::Limit);
        Ok(())
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let too_long = (desired > MAX_TABLE_ELEMENTS).then_some(Shortage::TableLength);
        let bytes = (desired - current).saturating_mul(size_of::<usize>());
        Ok(self.take(bytes, too_long.or(past_own_maximum(desired, maximum))))
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
