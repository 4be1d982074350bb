use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use bytesize::{ByteSize, GIB, KIB, MIB};
use rustix::process::{Resource, getrlimit};
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, Store, WasmCoreDump};

use crate::limits::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};
use crate::reexport::reexport;
use crate::snapshot::instrument::{self, instrument};
use crate::{Error, Fault, FaultKind, HostError, InstanceState, wasi};

/// Imports run on the guest's stack, beyond the part that the guest may use.
pub(crate) const HOST_STACK: usize = MIB as usize;
const STACK_RANGE: std::ops::RangeInclusive<u64> = 64 * KIB..=256 * MIB;

/// The limit is for a guest's stack in linear memory. Its compiled frames are on the machine's
/// stack, and CPython's are several times as large there. Only the part in use takes memory.
fn machine_stack(stack: u64) -> usize {
    (10 * stack).min(GIB) as usize
}

/// How linear memories lie in the address space. Native code fits only one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A pool of 4 GiB reservations: no bounds checks, and the fastest instantiation.
    Pooled,
    /// Only what is used, for processes whose address space is limited (`ulimit -v`).
    Compact,
}

/// The engine, its pool of instances and the imports that guests get. Cheap to clone.
#[derive(Clone)]
pub struct Sandbox {
    linker: Arc<Linker<InstanceState>>,
    layout: Layout,
    stack: u64,
    cores: usize,
    capacity: usize,
}

/// A component in native code, ready to be instantiated. Cheap to clone.
#[derive(Clone)]
pub struct Guest {
    linked: InstancePre<InstanceState>,
    pub(crate) backtrace: Backtrace,
}

/// Says where in its author's code a guest was when it trapped, for the fault's message.
pub type Backtrace = fn(&mut Store<InstanceState>, &WasmCoreDump) -> Option<String>;

impl Sandbox {
    /// The stack that a guest gets unless told otherwise.
    pub const DEFAULT_STACK: u64 = 8 * MIB;

    /// A sandbox whose guests have `stack` bytes of stack each, whatever thread calls them.
    pub fn new(stack: u64) -> Result<Self, HostError> {
        Self::with_capacity(stack, 0)
    }

    /// As [`Sandbox::new`], with room for at least this many instances at once.
    pub fn with_capacity(stack: u64, instances: usize) -> Result<Self, HostError> {
        if !STACK_RANGE.contains(&stack) {
            let (least, most) = (ByteSize(*STACK_RANGE.start()), ByteSize(*STACK_RANGE.end()));
            return Err(HostError::new(format!(
                "the stack limit must lie between {least} and {most}"
            )));
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let capacity = (32 * cores).clamp(128, 1024).max(instances);
        let start = |layout| {
            let mut config = config(layout);
            // wasmtime wants the async stack to exceed the wasm stack, though no call is async.
            let size = machine_stack(stack);
            config.max_wasm_stack(size).async_stack_size(size + HOST_STACK);
            engine(config, layout, capacity).map(|engine| (engine, layout))
        };
        let (engine, layout) = match getrlimit(Resource::As).current {
            // A kernel with fewer address bits has no room for the pool either.
            None => start(Layout::Pooled).or_else(|_| start(Layout::Compact)),
            Some(_) => start(Layout::Compact),
        }?;
        let linker = wasi::linker(&engine).map_err(cannot_start)?;
        Ok(Self { linker: Arc::new(linker), layout, stack, cores, capacity })
    }

    /// The layout that [`precompile`] must target for this sandbox.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Each guest's stack, in bytes.
    pub fn stack(&self) -> u64 {
        self.stack
    }

    /// The stack size for a thread that is to call guests at full speed.
    pub fn thread_stack(&self) -> usize {
        machine_stack(self.stack) + 2 * HOST_STACK
    }

    /// The cores that the pool was sized for.
    pub fn cores(&self) -> usize {
        self.cores
    }

    /// How many instances can be alive at once.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Equal for sandboxes that can load each other's native code.
    pub fn compatibility(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.linker.engine().precompile_compatibility_hash().hash(&mut hasher);
        instrument::RECIPE.hash(&mut hasher);
        hasher.finish()
    }

    /// Loads native code. A component that imports more than WASI is a [`Fault`].
    ///
    /// # Safety
    ///
    /// The file is run as it is. It must hold the output of [`precompile`], must
    /// come from nobody untrusted, and must not change while the guest lives.
    pub unsafe fn load(&self, native_code: &Path, backtrace: Backtrace) -> Result<Guest, Error> {
        // SAFETY: the caller vouches for the file.
        let component = unsafe { Component::deserialize_file(self.linker.engine(), native_code) }
            .map_err(|error| {
            HostError::because(format!("cannot load {}", native_code.display()), error)
        })?;
        let linked = self.linker.instantiate_pre(&component).map_err(|error| {
            let message = format!("the component needs more than WASI 0.2 offers: {error:#}");
            Fault::new(FaultKind::CompileError, message)
        })?;
        Ok(Guest { linked, backtrace })
    }
}

impl Guest {
    /// The linked component, for looking up its exports.
    pub fn linked(&self) -> &InstancePre<InstanceState> {
        &self.linked
    }

    /// The names of all that the component imports.
    pub fn imports(&self) -> Vec<String> {
        let component_type = self.linked.component().component_type();
        component_type.imports(self.linked.engine()).map(|(name, _)| name.to_owned()).collect()
    }

    /// The names of all that the component exports.
    pub fn exports(&self) -> Vec<String> {
        let component_type = self.linked.component().component_type();
        let names = component_type.exports(self.linked.engine()).map(|(name, _)| name);
        names.filter(|name| !name.starts_with(instrument::PREFIX)).map(str::to_owned).collect()
    }
}

/// Compiles a component to native code for [`Sandbox::load`].
///
/// Nothing limits the time or memory that this takes, so give it untrusted bytes
/// only in a process that can be killed.
pub fn precompile(layout: Layout, component: &[u8]) -> Result<Vec<u8>, Error> {
    let unfit = |error| Fault::new(FaultKind::CompileError, format!("{error:#}"));
    // A component that no pool would take is refused here, as the guest's fault.
    let engine = engine(config(layout), layout, 1)?;
    let quicker = reexport(component).ok();
    let component = quicker.as_deref().unwrap_or(component);
    let compiled = instrument(component)
        .and_then(|instrumented| Component::new(&engine, instrumented))
        .or_else(|_| without_snapshots(&engine, component));
    Ok(compiled.and_then(|it| it.serialize()).map_err(unfit)?)
}

/// The component as it is, unless it could pass for one that has been instrumented.
fn without_snapshots(engine: &Engine, component: &[u8]) -> wasmtime::Result<Component> {
    let compiled = Component::new(engine, component)?;
    for (name, _) in compiled.component_type().exports(engine) {
        wasmtime::ensure!(!name.starts_with(instrument::PREFIX), "the export {name} is reserved");
    }
    Ok(compiled)
}

fn engine(mut config: Config, layout: Layout, capacity: usize) -> Result<Engine, HostError> {
    if layout == Layout::Pooled {
        config.allocation_strategy(pool(capacity));
    }
    Engine::new(&config).map_err(cannot_start)
}

fn cannot_start(cause: wasmtime::Error) -> HostError {
    HostError::because("cannot start the WebAssembly engine", cause)
}

fn config(layout: Layout) -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        .wasm_memory64(false)
        .concurrency_support(false)
        // A core dump is the only way to a trapped component's globals and memory.
        .coredump_on_trap(true)
        // Only debuggers read unwind tables, and an interpreter's take milliseconds to register.
        .native_unwind_info(false)
        // With Mach ports, wasmtime panics in a forked child, such as a worker of Python's.
        .macos_use_mach_ports(false)
        // An interpreter's heap must be mapped, never copied, however sparse it is.
        .memory_guaranteed_dense_image_size(128 * MIB);
    if layout == Layout::Compact {
        config
            .memory_reservation(0)
            .memory_reservation_for_growth(32 * MIB)
            .memory_guard_size(64 * KIB);
    }
    config
}

fn pool(capacity: usize) -> PoolingAllocationConfig {
    let total = |each: usize| (capacity * each) as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(total(1))
        .total_stacks(0)
        // A warm slot keeps its resident pages, so wasmtime's default of 100 wastes memory.
        .max_unused_warm_slots((capacity / 8) as u32)
        .total_core_instances(total(MAX_CORE_INSTANCES))
        .total_memories(total(MAX_MEMORIES))
        .total_tables(total(MAX_TABLES))
        .max_memories_per_module(MAX_MEMORIES as u32)
        .max_tables_per_module(MAX_TABLES as u32)
        .table_elements(MAX_TABLE_ELEMENTS)
        // Copying dirty pages back is far cheaper than faulting them in again.
        .pagemap_scan(Enabled::Auto)
        .table_keep_resident(128 * KIB as usize);
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.linear_memory_keep_resident(8 * MIB as usize);
    }
    pool
}
