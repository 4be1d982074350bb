use std::path::Path;
use std::sync::Arc;

use rand::SeedableRng;
use wasmtime::Store;
use wasmtime::component::{self, ResourceTable};
use wasmtime_wasi::WasiCtx;

use crate::diagnosis::{self, Phase};
use crate::engine::HOST_STACK;
use crate::limits::MAX_HANDLES;
use crate::memory::MemoryBudget;
use crate::meter::{self, Meter};
use crate::snapshot::{MemoryView, Restorer};
use crate::wasi::{self, ClockOrigins, Generator, OutputTail};
use crate::{
    Backtrace, Error, Fault, FaultKind, Guest, HostError, Limits, Sampler, Snapshot, stack,
};

/// What the host keeps for each [`Instance`].
pub struct InstanceState {
    pub(crate) limits: Limits,
    pub(crate) backtrace: Backtrace,
    pub(crate) meter: Meter,
    pub(crate) memory: MemoryBudget,
    pub(crate) generator: Generator,
    pub(crate) clocks: ClockOrigins,
    pub(crate) output: OutputTail,
    pub(crate) wasi: WasiCtx,
    pub(crate) resources: ResourceTable,
    pub(crate) has_had_handles: bool,
    pub(crate) has_used_seed: bool,
}

/// A running copy of a [`Guest`], which shares nothing with any other.
/// After a trap every further call fails.
///
/// Calls block, so async code must make them on a blocking thread. Any thread will do, but
/// on one with less than [`Sandbox::thread_stack`](crate::Sandbox::thread_stack) each call
/// switches to a stack of its own.
pub struct Instance {
    /// Dropped before the store.
    restorer: Option<Restorer>,
    store: Store<InstanceState>,
    /// None only while it is being instantiated.
    component: Option<component::Instance>,
    stack_needed: usize,
    last_fuel: u64,
}

impl Instance {
    /// Instantiates a guest under `limits`, which bind its start functions too.
    ///
    /// `seed` is as for [`reseed`](Self::reseed), and `data` is a host folder that the
    /// guest may read as `/data`. `find_exports` looks up the functions to be called;
    /// its error is a [`FaultKind::CompileError`].
    pub fn new<Exports>(
        guest: &Guest,
        limits: &Limits,
        seed: u64,
        data: Option<&Path>,
        find_exports: impl FnOnce(
            &mut Store<InstanceState>,
            &component::Instance,
        ) -> wasmtime::Result<Exports>,
    ) -> Result<(Self, Exports), Error> {
        limits.validate()?;
        let store = limited_store(guest, limits, seed, data)?;
        let stack_needed = store.engine().get_max_wasm_stack() + HOST_STACK;
        let mut this = Self { restorer: None, store, component: None, stack_needed, last_fuel: 0 };
        let instance = this.run(Phase::Instantiation, |store| guest.linked().instantiate(store));
        let instance = instance.map_err(|error| match error {
            // The pool maps a memory before it asks the limiter, so the machine may refuse first.
            Error::Host(_) if starts_larger_than(guest, limits.memory) => {
                this.reported("instantiation", FaultKind::OutOfMemory, "")
            }
            other => other,
        })?;
        let exports = find_exports(&mut this.store, &instance).map_err(|error| {
            let message = format!("the component's exports do not fit the contract: {error:#}");
            Fault::new(FaultKind::CompileError, message)
        })?;
        this.component = Some(instance);
        Ok((this, exports))
    }

    /// Makes one call, with the full fuel limit. `name` is what a fault's message calls it.
    #[inline]
    pub fn call<R>(
        &mut self,
        name: &str,
        call: impl FnOnce(&mut Store<InstanceState>) -> wasmtime::Result<R>,
    ) -> Result<R, Error> {
        self.run(Phase::Call(name), call)
    }

    /// Seeds the guest's randomness and the start of its clocks, and forgets its output.
    pub fn reseed(&mut self, seed: u64) {
        let state = self.store.data_mut();
        state.generator = Generator::seed_from_u64(seed);
        state.clocks = ClockOrigins::new(seed);
        state.meter.zero_clock();
        state.output.clear();
        state.has_used_seed = false;
    }

    /// Whether the guest has asked for randomness or the time since it was last seeded.
    pub fn has_used_seed(&self) -> bool {
        self.store.data().has_used_seed
    }

    /// Whether the guest has ever held a handle of WASI's, as it does to print or to sleep.
    pub fn has_had_handles(&self) -> bool {
        self.store.data().has_had_handles
    }

    /// What the guest has printed since it was last seeded.
    pub fn output(&self) -> &OutputTail {
        &self.store.data().output
    }

    /// Has samples taken of its later calls. They then seem to burn a little less fuel.
    pub fn sample(&mut self, sampler: &Sampler) {
        let memory = self.component.and_then(|it| MemoryView::new(&mut self.store, it).ok());
        sampler.attach(&mut self.store, memory);
    }

    /// Records the guest's state, for [`restored_to`](Self::restored_to).
    ///
    /// There is none of a guest that has been restored, has had handles, has several memories or
    /// can change a table, nor outside Linux. Randomness, clocks and output are not part of it.
    pub fn into_snapshot(mut self) -> Option<Arc<Snapshot>> {
        // A restored memory may have another backing than a new one.
        let component = self.component.filter(|_| self.restorer.is_none())?;
        Snapshot::take(&mut self.store, component).ok().map(Arc::new)
    }

    /// A new instance, put into the state of a snapshot of the same guest. None if that failed.
    pub fn restored_to(mut self, snapshot: &Arc<Snapshot>) -> Option<Self> {
        self.restorer = None;
        // SAFETY: it is kept beside this store, and is dropped first.
        let restorer = unsafe { Restorer::new(snapshot, &mut self.store, self.component?) };
        self.restorer = Some(restorer.ok()?);
        Some(self)
    }

    /// Goes back to the snapshot of [`restored_to`](Self::restored_to), whatever the guest has
    /// done since. It cannot once the guest has trapped, grown its memory or had handles.
    #[must_use = "an instance that was not restored must be dropped"]
    pub fn restore(&mut self) -> bool {
        self.restorer.as_mut().is_some_and(|it| it.restore(&mut self.store).is_ok())
    }

    /// Changes the fuel that each later call gets.
    pub fn set_fuel(&mut self, fuel: u64) {
        let state = self.store.data_mut();
        (state.limits.fuel, state.meter.fuel_per_call) = (fuel, fuel);
    }

    /// The fuel that the last call burnt.
    pub fn last_fuel(&self) -> u64 {
        self.last_fuel
    }

    /// The bytes that count against its memory limit.
    pub fn memory(&self) -> u64 {
        let state = self.store.data();
        state.limits.memory - state.memory.bytes_left
    }

    /// Completes a failure that the guest reported itself in the last call, as for a trap.
    pub fn reported(&mut self, name: &str, kind: FaultKind, message: &str) -> Error {
        diagnosis::of_report(self.store.data_mut(), name, kind, message)
    }

    #[inline]
    fn run<R>(
        &mut self,
        phase: Phase<'_>,
        call: impl FnOnce(&mut Store<InstanceState>) -> wasmtime::Result<R>,
    ) -> Result<R, Error> {
        let Self { store, restorer, stack_needed, last_fuel, .. } = self;
        restorer.iter_mut().for_each(Restorer::note_call);
        store.data().meter.interrupt.check()?;
        // A guest that outgrew the thread's stack would abort the process.
        stack::with_room(*stack_needed, || {
            store.data_mut().memory.shortage = None;
            meter::begin_call(store);
            let result = call(store);
            *last_fuel = meter::end_call(store);
            result.map_err(|error| diagnosis::of_trap(store, phase, error))
        })?
    }
}

fn starts_larger_than(guest: &Guest, bytes: u64) -> bool {
    let required = guest.linked().component().resources_required();
    required.and_then(|it| it.max_initial_memory_size).is_some_and(|pages| pages << 16 > bytes)
}

fn limited_store(
    guest: &Guest,
    limits: &Limits,
    seed: u64,
    data: Option<&Path>,
) -> Result<Store<InstanceState>, HostError> {
    let output = OutputTail::new(limits.output);
    let mut resources = ResourceTable::new();
    resources.set_max_capacity(MAX_HANDLES);
    let state = InstanceState {
        limits: *limits,
        backtrace: guest.backtrace,
        meter: Meter::new(limits),
        memory: MemoryBudget::new(limits.memory),
        generator: Generator::seed_from_u64(seed),
        clocks: ClockOrigins::new(seed),
        wasi: wasi::context(&output, data)?,
        output,
        resources,
        has_had_handles: false,
        has_used_seed: false,
    };
    let mut store = Store::new(guest.linked().engine(), state);
    store.limiter(|state| &mut state.memory);
    store.call_hook(meter::on_transition);
    store.set_hostcall_fuel(limits.return_size as usize);
    store.set_max_component_handles(MAX_HANDLES);
    Ok(store)
}
