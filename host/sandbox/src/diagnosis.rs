//! Turns what wasmtime reports into a fault that an author can act on.

use bytesize::ByteSize;
use wasmtime::component::ResourceTableError;
use wasmtime::{Mutability, Store, Trap, WasmCoreDump};
use wasmtime_wasi::I32Exit;

use crate::limits::MAX_HANDLES;
use crate::memory::Shortage;
use crate::meter::TimedOut;
use crate::{
    Error, FUEL_PER_SECOND, Fault, FaultKind, HostError, InstanceState, Limits, python_stack,
};

const MAX_FRAMES_SHOWN: usize = 8;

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
    // Present exactly when the guest's code was running.
    let dump = error.downcast_ref::<WasmCoreDump>();
    let trap = error.downcast_ref::<Trap>();
    let cause = error.root_cause().to_string();
    let shortage = store.data_mut().memory.shortage.take();

    let (kind, what) = if trap == Some(&Trap::OutOfFuel) {
        (FaultKind::OutOfFuel, out_of_fuel(&limits))
    } else if error.is::<TimedOut>() {
        (FaultKind::Timeout, format!("was still running after {:?}", limits.timeout))
    } else if trap == Some(&Trap::StackOverflow)
        || trap == Some(&Trap::MemoryOutOfBounds) && dump.is_some_and(|d| stack_is_spent(store, d))
    {
        (FaultKind::StackOverflow, "overflowed its stack".to_owned())
    } else if let Some(Shortage::Machine(cause)) = shortage {
        return machine_is_full(cause);
    } else if shortage.is_some() {
        (FaultKind::OutOfMemory, out_of_memory(&limits))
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
                (FaultKind::OutOfMemory, format!("failed: {cause}"))
            }
            Phase::Instantiation if trap.is_some() => {
                (FaultKind::Exception, format!("trapped: {cause}"))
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
    let place = dump.and_then(|dump| python_stack::read(store, dump).or_else(|| rust_stack(dump)));
    let message = format!("{name} {what}\n{}", place.unwrap_or_default());
    with_output(store.data(), kind, &message)
}

#[cold]
pub(crate) fn of_report(
    state: &mut InstanceState,
    name: &str,
    kind: FaultKind,
    message: &str,
) -> Error {
    match (kind, state.memory.shortage.take()) {
        (_, Some(Shortage::Machine(cause))) => machine_is_full(cause),
        (FaultKind::OutOfMemory, _) => {
            let message = format!("{name} {}\n{message}", out_of_memory(&state.limits));
            with_output(state, kind, &message)
        }
        _ => with_output(state, kind, message),
    }
}

fn out_of_fuel(limits: &Limits) -> String {
    let seconds = limits.fuel as f64 / FUEL_PER_SECOND as f64;
    format!("ran out of fuel: one call may burn {:e}, or {seconds} s on its own clock", limits.fuel)
}

fn out_of_memory(limits: &Limits) -> String {
    format!("needed more than its {} of memory", ByteSize(limits.memory))
}

fn machine_is_full(cause: wasmtime::Error) -> Error {
    HostError::because("the machine has no memory left for a guest within its limit", cause).into()
}

fn with_output(state: &InstanceState, kind: FaultKind, message: &str) -> Error {
    let (message, output) = (message.trim_end(), state.output.text());
    match output.trim_matches('\n') {
        "" => Fault::new(kind, message).into(),
        output => Fault::new(kind, format!("{message}\nLast output:\n{output}")).into(),
    }
}

/// Compiled languages keep a second stack at the bottom of linear memory, with its
/// pointer in the first mutable global. Overflowing it is an access below address 0.
fn stack_is_spent(store: &mut Store<InstanceState>, dump: &WasmCoreDump) -> bool {
    // A leaf function may use this much without moving the pointer.
    const RED_ZONE: i32 = 128;
    let mut globals = dump.globals().iter();
    let pointer = globals.find(|global| global.ty(&*store).mutability() == Mutability::Var);
    pointer.and_then(|global| global.get(store).i32()).is_some_and(|address| address <= RED_ZONE)
}

/// The innermost functions that are not the standard library's or ours.
fn rust_stack(dump: &WasmCoreDump) -> Option<String> {
    const NOT_THE_AUTHORS: [&str; 6] =
        ["std::", "core::", "alloc::", "__rustc", "roundpen", "wit_bindgen"];
    let mut names: Vec<String> = dump
        .frames()
        .iter()
        .filter_map(|frame| rustc_demangle::try_demangle(frame.func_name()?).ok())
        .map(|name| format!("{name:#}"))
        .filter(|name| !NOT_THE_AUTHORS.iter().any(|word| name.contains(word)))
        .collect();
    names.dedup();
    names.truncate(MAX_FRAMES_SHOWN);
    (!names.is_empty()).then(|| format!("In {}", names.join("\n  called from ")))
}
