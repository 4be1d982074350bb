//! Fuel, the guest's clock that it drives, and the wall-clock backstop.
//!
//! A call gets its fuel in portions. When one runs out wasmtime enters the host, where the
//! hook checks the real clock and hands out the next. Epoch interruption would cost the
//! guest a second meter, and async yields would cost every call a switch of stacks.

use std::time::{Duration, Instant};

use wasmtime::{AsContextMut, CallHook, Store, StoreContextMut, Trap};

use crate::{FUEL_PER_SECOND, InstanceState, Interrupt, Limits};

const FUEL_PER_NANOSECOND: u64 = FUEL_PER_SECOND / 1_000_000_000;

/// Some milliseconds' worth. wasmtime does not tell how far a portion was overdrawn, so
/// a smaller one would make huge copies, which cost a unit a byte, too cheap.
const PORTION: u64 = 100_000_000;

/// Roughly what a guest could have burnt during one cheap import.
pub(crate) const FUEL_PER_IMPORT: u64 = 2_000;

/// Enough to seed a generator, as most episodes do.
const UNTIMED_STOPS: u32 = 8;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
#[error("the wall-clock limit was reached")]
pub(crate) struct TimedOut;

#[derive(Default)]
pub(crate) struct Meter {
    pub fuel_per_call: u64,
    pub interrupt: Interrupt,
    timeout: Duration,
    /// The running call's fuel beyond the portion that the store holds.
    reserve: u64,
    /// Burnt by finished calls since the clock was last set to zero.
    burnt_earlier: u64,
    /// Burnt by the running call when it last entered the host.
    burnt_now: u64,
    /// To be taken when the running import returns.
    owed: u64,
    /// How often the running call has stopped in the host.
    stops: u32,
    /// Read when a portion runs out or after some imports, so short calls never read the real clock.
    started: Option<Instant>,
    /// How long the running call had run when the interrupt was last polled.
    polled: Duration,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        let (fuel_per_call, timeout) = (limits.fuel, limits.timeout);
        Self { fuel_per_call, timeout, interrupt: Interrupt::current(), ..Self::default() }
    }

    pub fn zero_clock(&mut self) {
        self.burnt_earlier = 0;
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

type Context<'a> = StoreContextMut<'a, InstanceState>;

#[inline]
pub(crate) fn begin_call(store: &mut Store<InstanceState>) {
    let fuel = store.data().meter.fuel_per_call;
    set_fuel_left(&mut store.as_context_mut(), fuel);
}

/// Returns the fuel that the call burnt.
#[inline]
pub(crate) fn end_call(store: &mut Store<InstanceState>) -> u64 {
    let left = portion_left(&store.as_context_mut());
    let meter = &mut store.data_mut().meter;
    let burnt = meter.fuel_per_call - meter.reserve - left;
    meter.burnt_earlier = meter.burnt_earlier.saturating_add(burnt);
    (meter.reserve, meter.burnt_now, meter.owed, meter.started) = (0, 0, 0, None);
    (meter.polled, meter.stops) = (Duration::ZERO, 0);
    burnt
}

/// Makes a call into code of the host's own, which the guest's clock does not see.
#[inline]
pub(crate) fn unmetered<R>(
    store: &mut Store<InstanceState>,
    call: impl FnOnce(&mut Store<InstanceState>) -> R,
) -> R {
    store.set_fuel(PORTION).expect("the engine meters fuel");
    let result = call(store);
    let meter = &mut store.data_mut().meter;
    (meter.burnt_now, meter.stops) = (0, 0);
    result
}

/// Runs whenever control passes between guest and host.
pub(crate) fn on_transition(mut store: Context<'_>, transition: CallHook) -> wasmtime::Result<()> {
    match transition {
        CallHook::CallingHost => on_entering_host(&mut store),
        // Only imports owe fuel. Around built-ins such as `memory.grow` the guest
        // holds its fuel in a register, and setting it here would spoil the count.
        CallHook::ReturningFromHost if store.data().meter.owed > 0 => collect(&mut store),
        _ => Ok(()),
    }
}

#[inline(never)]
fn on_entering_host(store: &mut Context<'_>) -> wasmtime::Result<()> {
    let portion = portion_left(store);
    let meter = &mut store.data_mut().meter;
    let left = portion + meter.reserve;
    meter.burnt_now = meter.fuel_per_call.saturating_sub(left);
    meter.stops = meter.stops.saturating_add(1);
    if meter.stops <= UNTIMED_STOPS && portion > 0 {
        return Ok(());
    }
    let now = Instant::now();
    let running = now - *meter.started.get_or_insert(now);
    if running > meter.timeout {
        return Err(TimedOut.into());
    }
    if running > meter.polled + POLL_INTERVAL {
        meter.polled = running;
        meter.interrupt.poll()?;
    }
    if portion == 0 {
        set_fuel_left(store, left);
    }
    Ok(())
}

#[inline(never)]
fn collect(store: &mut Context<'_>) -> wasmtime::Result<()> {
    let portion = portion_left(store);
    let InstanceState { meter, resources, has_had_handles, .. } = store.data_mut();
    // Only an import makes a handle, and every import comes through here.
    *has_had_handles = *has_had_handles || !resources.is_empty();
    let left = (portion + meter.reserve).saturating_sub(std::mem::take(&mut meter.owed));
    set_fuel_left(store, left);
    if left == 0 { Err(Trap::OutOfFuel.into()) } else { Ok(()) }
}

/// The running call's fuel, in its portion and beyond.
pub(crate) fn fuel_left(store: &Context<'_>) -> u64 {
    portion_left(store) + store.data().meter.reserve
}

/// Has the guest stop in the host after at most this much fuel. wasmtime forgets how far a portion
/// was overdrawn, so each further stop makes the call seem a little cheaper.
pub(crate) fn shorten_portion(store: &mut Context<'_>, most: u64) {
    if let excess @ 1.. = portion_left(store).saturating_sub(most) {
        store.data_mut().meter.reserve += excess;
        store.set_fuel(most).expect("the engine meters fuel");
    }
}

#[inline]
fn portion_left(store: &Context<'_>) -> u64 {
    store.get_fuel().expect("the engine meters fuel")
}

#[inline]
fn set_fuel_left(store: &mut Context<'_>, fuel: u64) {
    let portion = fuel.min(PORTION);
    store.data_mut().meter.reserve = fuel - portion;
    store.set_fuel(portion).expect("the engine meters fuel");
}
