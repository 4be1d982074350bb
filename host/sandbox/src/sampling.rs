//! A sampling profiler that goes by fuel.
//!
//! It shortens the portions of fuel, so that the guest stops in the host at each sample. Only a
//! sampled instance has its call hook, so the others pay nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rand::{RngExt, SeedableRng};
use wasmtime::{
    AsContext, AsContextMut, CallHook, Store, StoreContext, StoreContextMut, WasmBacktrace,
};

use crate::snapshot::MemoryView;
use crate::wasi::Generator;
use crate::{InstanceState, meter};

/// The mean fuel between the first samples.
const FIRST_GAP: u64 = 10_000;
/// Each sample adds this to the gap, so that a long run is not slowed down by its samples.
const GAP_GROWTH: u64 = 20;

/// Names the function of its author's that a guest is in, if it is in one.
pub type Locator = Arc<dyn Fn(&Paused<'_>) -> Option<String> + Send + Sync>;

/// A guest that has stopped for a sample.
pub struct Paused<'a> {
    store: StoreContext<'a, InstanceState>,
    memory: Option<&'a MemoryView>,
}

impl Paused<'_> {
    /// Its innermost WebAssembly frames.
    pub fn backtrace(&self) -> WasmBacktrace {
        WasmBacktrace::capture(&self.store)
    }

    /// Its memory, if it is of a kind that [snapshots](crate::Snapshot) can be taken of.
    pub fn memory(&self) -> Option<&[u8]> {
        Some(self.memory?.bytes(self.store.as_context()))
    }
}

/// Takes samples of any number of instances that run one at a time. Clones share the samples.
#[derive(Clone)]
pub struct Sampler(Arc<Mutex<State>>);

struct State {
    locator: Locator,
    /// Gaps are random, because a fixed one could keep step with a loop.
    rng: Generator,
    taken: u64,
    /// The fuel from the last sample to the next, and how much of it has been burnt.
    gap: u64,
    burnt: u64,
    /// The running call's fuel when the hook last ran.
    left: u64,
    samples: BTreeMap<Option<String>, u64>,
}

impl Sampler {
    /// The same seed and calls give the same samples.
    pub fn new(locator: Locator, seed: u64) -> Self {
        let (rng, samples) = (Generator::seed_from_u64(seed), BTreeMap::new());
        let mut state = State { locator, rng, taken: 0, gap: 0, burnt: 0, left: 0, samples };
        state.draw_gap();
        Self(Arc::new(Mutex::new(state)))
    }

    /// Takes out the fuel that the samples so far stand for, by what the locator said.
    pub fn take(&self) -> BTreeMap<Option<String>, u64> {
        std::mem::take(&mut self.lock().samples)
    }

    pub(crate) fn attach(&self, store: &mut Store<InstanceState>, memory: Option<MemoryView>) {
        let sampler = self.clone();
        store.call_hook(move |store, transition| {
            sampler.lock().on_transition(store, transition, memory.as_ref())
        });
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn on_transition(
        &mut self,
        mut store: StoreContextMut<'_, InstanceState>,
        transition: CallHook,
        memory: Option<&MemoryView>,
    ) -> wasmtime::Result<()> {
        let result = meter::on_transition(store.as_context_mut(), transition);
        let left = meter::fuel_left(&store);
        if !matches!(transition, CallHook::CallingWasm) {
            self.burnt += self.left.saturating_sub(left);
        }
        self.left = left;
        if self.burnt >= self.gap {
            let function = (self.locator)(&Paused { store: store.as_context(), memory });
            *self.samples.entry(function).or_default() += std::mem::take(&mut self.burnt);
            self.taken += 1;
            self.draw_gap();
        }
        meter::shorten_portion(&mut store, self.gap - self.burnt);
        result
    }

    fn draw_gap(&mut self) {
        self.gap = self.rng.random_range(1..2 * (FIRST_GAP + GAP_GROWTH * self.taken));
    }
}
