//! Fuel, the guest's clock that it drives, and the wall-clock backstop.

use std::time::{Duration, Instant};

use wasmtime::{CallHook, StoreContextMut, Trap};

use crate::{FUEL_PER_SECOND, InstanceState, Limits};

const FUEL_PER_NANOSECOND: u64 = FUEL_PER_SECOND / 1_000_000_000;

/// A guest stops by the host after this much fuel, so that the backstop can be
/// checked. Epoch interruption would do the same at the price of a second meter.
pub(crate) const FUEL_BETWEEN_CHECKS: u64 = 10_000_000;

/// Roughly what a guest could have burnt during one cheap import.
pub(crate) const FUEL_PER_IMPORT: u64 = 2_000;

#[derive(Debug, thiserror::Error)]
#[error("the wall-clock limit was reached")]
pub(crate) struct TimedOut;

pub(crate) struct Meter {
    fuel_per_call: u64,
    timeout: Duration,
    /// Burnt by finished calls since the clock was last set to zero.
    burnt_earlier: u64,
    /// Burnt by the running call when it last entered the host.
    burnt_now: u64,
    /// To be taken when the running import returns.
    owed: u64,
    /// Read at a call's first stop in the host, so short calls never read the real clock.
    started: Option<Instant>,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        Self {
            fuel_per_call: limits.fuel,
            timeout: limits.timeout,
            burnt_earlier: 0,
            burnt_now: 0,
            owed: 0,
            started: None,
        }
    }

    pub fn zero_clock(&mut self) {
        self.burnt_earlier = 0;
    }

    /// Returns the fuel that the finished call burnt.
    pub fn end_call(&mut self, fuel_left: u64) -> u64 {
        let burnt = self.fuel_per_call - fuel_left;
        self.burnt_earlier = self.burnt_earlier.saturating_add(burnt);
        (self.burnt_now, self.owed, self.started) = (0, 0, None);
        burnt
    }

    pub fn nanoseconds(&self) -> u64 {
        self.burnt_earlier.saturating_add(self.burnt_now) / FUEL_PER_NANOSECOND
    }

    pub fn charge(&mut self, fuel: u64) {
        self.owed = self.owed.saturating_add(fuel);
    }

    pub fn sleep(&mut self, nanoseconds: u64) {
        self.charge(nanoseconds.saturating_mul(FUEL_PER_NANOSECOND));
    }
}

/// Runs whenever control passes between guest and host, pauses for fuel included.
pub(crate) fn on_transition(
    mut store: StoreContextMut<'_, InstanceState>,
    transition: CallHook,
) -> wasmtime::Result<()> {
    match transition {
        CallHook::CallingHost => {
            let fuel_left = store.get_fuel()?;
            let meter = &mut store.data_mut().meter;
            meter.burnt_now = meter.fuel_per_call - fuel_left;
            let now = Instant::now();
            if now - *meter.started.get_or_insert(now) > meter.timeout {
                return Err(TimedOut.into());
            }
        }
        // Only imports owe fuel. Around built-ins such as `memory.grow` the guest
        // holds its fuel in a register, and setting it here would spoil the count.
        CallHook::ReturningFromHost if store.data().meter.owed > 0 => {
            let owed = std::mem::take(&mut store.data_mut().meter.owed);
            let fuel_left = store.get_fuel()?.saturating_sub(owed);
            store.set_fuel(fuel_left)?;
            if fuel_left == 0 {
                return Err(Trap::OutOfFuel.into());
            }
        }
        _ => {}
    }
    Ok(())
}
