//! Turns what wasmtime reports into a fault that an author can act on.

use bytesize::ByteSize;
use wasmtime::component::ResourceTableError;
use wasmtime::{Mutability, Store, Trap, WasmCoreDump};
use wasmtime_wasi::I32Exit;

use crate::limits::{
    MAX_CORE_INSTANCES, MAX_HANDLES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES,
};
use crate::memory::{Shortage, is_out_of_memory, machine_is_full};
use crate::meter::TimedOut;
use crate::{Error, FUEL_PER_SECOND, Fault, FaultKind, HostError, InstanceState, Limits};

#[derive(Clone, Copy)]
pub(crate) enum Phase<'a> {
    Instantiation,
    Call(&'a str),
}

#[cold]
pub(crate) fn of_trap(
    store: &mut Store<InstanceState>,
    phase: Phase<'_>,
    error: wasmtime::Error,
) -> Error {
    if let Some(interruption) = error.downcast_ref::<HostError>() {
        return interruption.clone().into();
    }
    let limits = store.data().limits;
    // An error has a core dump exactly when the guest's code was running.
    let dump = error.downcast_ref::<WasmCoreDump>();
    let trap = error.downcast_ref::<Trap>();
    let cause = error.root_cause().to_string();
    let shortage = store.data_mut().memory.shortage.take();

    let (kind, what) = if trap == Some(&Trap::OutOfFuel) {
        (FaultKind::OutOfFuel, out_of_fuel(&limits))
    } else if error.is::<TimedOut>() {
        (FaultKind::Timeout, format!("was still running after {:?}", limits.timeout))
    } else if trap == Some(&Trap::StackOverflow)
        || trap == Some(&Trap::MemoryOutOfBounds)
            && dump.is_some_and(|d| shadow_stack_is_spent(store, d))
    {
        (FaultKind::StackOverflow, "overflowed its stack".to_owned())
    } else if let Some(shortage) = shortage {
        let what = match shortage {
            Shortage::Limit => out_of_memory(&limits),
            Shortage::TableLength => {
                format!("needed a table of over {MAX_TABLE_ELEMENTS} elements")
            }
            Shortage::OwnMaximum => "outgrew the maximum that it gave a memory or a table".into(),
        };
        (FaultKind::OutOfMemory, what)
    } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full))
        || cause.contains("handle limit exceeded")
    {
        (FaultKind::OutOfMemory, format!("held more than {MAX_HANDLES} handles"))
    } else if let Some(I32Exit(status)) = error.downcast_ref() {
        (FaultKind::Exception, format!("exited with status {status}"))
    } else if trap == Some(&Trap::UnreachableCodeReached) {
        (FaultKind::Exception, "panicked or aborted".to_owned())
    } else if dump.is_some() {
        (FaultKind::Exception, format!("trapped: {cause}"))
    } else {
        // wasmtime has no public types for these errors.
        match phase {
            Phase::Call(_) if cause.contains("fuel allocated for hostcalls") => {
                let limit = ByteSize(limits.return_size);
                (FaultKind::BadReturn, format!("returned more than the limit of {limit}"))
            }
            Phase::Call(_) => (FaultKind::BadReturn, format!("returned a broken value: {cause}")),
            Phase::Instantiation if cause.contains("resource limit exceeded") => {
                let most = format!(
                    "{MAX_MEMORIES} memories, {MAX_TABLES} tables or {MAX_CORE_INSTANCES} instances"
                );
                (FaultKind::OutOfMemory, format!("needed more than {most}: {cause}"))
            }
            Phase::Instantiation if trap.is_some() => {
                (FaultKind::Exception, format!("trapped: {cause}"))
            }
            Phase::Instantiation if is_out_of_memory(&error) => {
                return machine_is_full(error).into();
            }
            Phase::Instantiation => {
                return HostError::because("cannot start an instance", error).into();
            }
        }
    };

    let name = match phase {
        Phase::Instantiation => "instantiation",
        Phase::Call(name) => name,
    };
    let backtrace = store.data().backtrace;
    let place = dump.and_then(|dump| backtrace(store, dump));
    let message = format!("{name} {what}\n{}", place.unwrap_or_default());
    with_output(store.data(), kind, &message)
}

#[cold]
pub(crate) fn of_report(
    state: &InstanceState,
    name: &str,
    kind: FaultKind,
    message: &str,
) -> Error {
    if kind != FaultKind::OutOfMemory {
        return with_output(state, kind, message);
    }
    with_output(state, kind, &format!("{name} {}\n{message}", out_of_memory(&state.limits)))
}

fn out_of_fuel(limits: &Limits) -> String {
    let seconds = limits.fuel as f64 / FUEL_PER_SECOND as f64;
    format!("ran out of fuel: one call may burn {:e}, or {seconds} s on its own clock", limits.fuel)
}

fn out_of_memory(limits: &Limits) -> String {
    format!("needed more than its {} of memory", ByteSize(limits.memory))
}

fn with_output(state: &InstanceState, kind: FaultKind, message: &str) -> Error {
    Fault::new(kind, crate::with_output(message, &state.output.text())).into()
}

/// Compiled languages keep a second stack at the bottom of linear memory, with its
/// pointer in the first mutable global. Overflowing it is an access below address 0.
fn shadow_stack_is_spent(store: &mut Store<InstanceState>, dump: &WasmCoreDump) -> bool {
    // A leaf function may use this much without moving the pointer.
    const RED_ZONE: i32 = 128;
    let mut globals = dump.globals().iter();
    let pointer = globals.find(|global| global.ty(&*store).mutability() == Mutability::Var);
    pointer.and_then(|global| global.get(store).i32()).is_some_and(|address| address <= RED_ZONE)
}
