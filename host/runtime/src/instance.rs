//! An instance of a harness or a game, with its exports and its fuel count.

use std::path::Path;

use roundpen_compile::Program;
use roundpen_sandbox::{Error, Fault, FaultKind, HostError, Instance, InstanceState, Limits};
use serde::{Deserialize, Serialize};
use wasmtime::{Store, component};

use crate::bindings::{faults, source};

/// Fuel burnt over a number of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FuelUse {
    /// By all calls together.
    pub total: u64,
    /// By the costliest call: the figure to compare with [`Limits::fuel`].
    pub most_in_a_call: u64,
}

impl FuelUse {
    /// Counts further calls.
    pub fn add(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        self.most_in_a_call = self.most_in_a_call.max(other.most_in_a_call);
    }
}

/// An instance, and the functions that were looked up in it.
#[allow(missing_docs)]
pub struct TypedInstance<Exports> {
    pub instance: Instance,
    pub exports: Exports,
}

impl<Exports> TypedInstance<Exports> {
    /// Instantiates a program, and hands an interpreter its script.
    pub fn new(
        program: &Program,
        limits: &Limits,
        seed: u64,
        data: Option<&Path>,
        fuel: &mut FuelUse,
        find_exports: impl FnOnce(
            &mut Store<InstanceState>,
            &component::Instance,
        ) -> wasmtime::Result<Exports>,
    ) -> Result<Self, Error> {
        let (instance, (exports, loader)) =
            Instance::new(&program.guest, limits, seed, data, |store, instance| {
                let find_loader = |_| {
                    source::GuestIndices::new(program.guest.linked())?.load(&mut *store, instance)
                };
                let loader = program.script.as_ref().map(find_loader).transpose()?;
                Ok((find_exports(store, instance)?, loader))
            })?;
        let mut running = Self { instance, exports };
        if let Some((loader, script)) = loader.zip(program.script.as_ref()) {
            running.call(program, "compiling", fuel, |_, store| {
                let bytecode = script.bytecode(limits);
                loader.call_load(store, &script.name, &script.text, bytecode, script.stack)
            })?;
        }
        Ok(running)
    }

    /// Makes one call, and treats a fault that the guest reports like one that the host finds.
    #[inline]
    pub fn call<R>(
        &mut self,
        program: &Program,
        name: &str,
        fuel: &mut FuelUse,
        call: impl FnOnce(
            &Exports,
            &mut Store<InstanceState>,
        ) -> wasmtime::Result<Result<R, faults::Fault>>,
    ) -> Result<R, Error> {
        let result = self.instance.call(name, |store| call(&self.exports, store));
        let burnt = self.instance.last_fuel();
        fuel.add(FuelUse { total: burnt, most_in_a_call: burnt });
        let error = match result {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(fault)) => self.instance.reported(name, kind_of(fault.kind), &fault.message),
            Err(error) => error,
        };
        Err(match error {
            Error::Guest(fault) => {
                Fault::new(fault.kind, program.with_file_name(&fault.message)).into()
            }
            host => host,
        })
    }
}

/// The place of one instance after another. An instance that has failed is not called again.
pub struct Slot<Exports> {
    /// None before the first instance, and after a fault.
    pub running: Option<TypedInstance<Exports>>,
    /// Burnt by all of them.
    pub fuel: FuelUse,
}

impl<Exports> Slot<Exports> {
    /// A slot that has had no instance.
    pub fn empty() -> Self {
        Self { running: None, fuel: FuelUse::default() }
    }

    /// Puts its instance back into the loaded state. If that cannot be done, it empties the slot.
    pub fn restore(&mut self) {
        self.running.take_if(|running| !running.instance.restore());
    }

    /// As [`TypedInstance::call`]. An error empties the slot.
    #[inline]
    pub fn call<R>(
        &mut self,
        program: &Program,
        name: &str,
        call: impl FnOnce(
            &Exports,
            &mut Store<InstanceState>,
        ) -> wasmtime::Result<Result<R, faults::Fault>>,
    ) -> Result<R, Error> {
        let Some(running) = &mut self.running else { return Err(no_episode()) };
        running.call(program, name, &mut self.fuel, call).inspect_err(|_| self.running = None)
    }
}

/// The error of a call on an empty [`Slot`].
#[cold]
pub fn no_episode() -> Error {
    HostError::new("no episode has been started, or it has ended in an error").into()
}

fn kind_of(reported: faults::FaultKind) -> FaultKind {
    match reported {
        faults::FaultKind::CompileError => FaultKind::CompileError,
        faults::FaultKind::Exception => FaultKind::Exception,
        faults::FaultKind::BadReturn => FaultKind::BadReturn,
        faults::FaultKind::OutOfMemory => FaultKind::OutOfMemory,
        faults::FaultKind::StackOverflow => FaultKind::StackOverflow,
    }
}

/// The fault of a component that is not of the world that it was given as.
pub fn wrong_world(program: &Program, world: &str, missing: &str) -> Fault {
    let exports = program.guest.exports();
    let found = if exports.is_empty() { "nothing".to_owned() } else { exports.join(", ") };
    let name = &program.name;
    let message = format!("{name} is not a {world}: it lacks {missing}. It exports {found}.");
    Fault::new(FaultKind::CompileError, message)
}
