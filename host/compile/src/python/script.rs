//! Python text, compiled once for all the instances that will load it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use bytesize::MIB;
use roundpen_sandbox::{Error, FUEL_PER_SECOND, Guest, HostError, Instance, Limits};

const INTERFACE: &str = "roundpen:guest/source@0.1.0";
/// Enough for thousands of lines.
const FUEL: u64 = FUEL_PER_SECOND / 2;
const KEPT: usize = 8;

/// What an interpreter is handed, to become a harness or a game.
#[derive(Debug)]
pub struct Script {
    /// The file name in tracebacks.
    pub name: String,
    /// The source.
    pub text: String,
    /// The sandbox's stack limit, by which the interpreter bounds recursion.
    pub stack: u32,
    bytecode: Bytecode,
}

/// Untrusted, and fit only for the sandbox. Beside it, what making it took.
#[derive(Debug, Default)]
struct Bytecode {
    bytes: Vec<u8>,
    fuel: u64,
    memory: u64,
}

impl Script {
    /// Empty unless the text compiles quickly and within these limits. An instance then
    /// compiles it, and reports what is wrong.
    pub fn bytecode(&self, limits: &Limits) -> &[u8] {
        let Bytecode { bytes, fuel, memory } = &self.bytecode;
        if *fuel <= limits.fuel && *memory <= limits.memory { bytes } else { &[] }
    }
}

/// The latest scripts, since a program may open one source again and again.
#[derive(Default)]
pub struct Scripts(Mutex<VecDeque<Arc<Script>>>);

impl Scripts {
    pub fn compile(
        &self,
        interpreter: &Guest,
        name: &str,
        text: String,
        stack: u32,
    ) -> Result<Arc<Script>, HostError> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = latest().iter().find(|it| it.name == name && it.text == text) {
            return Ok(known.clone());
        }
        let bytecode = match bytecode(interpreter, name, &text) {
            Ok(bytecode) => bytecode,
            Err(Error::Guest(_)) => Bytecode::default(),
            Err(Error::Host(error)) => return Err(error),
        };
        let script = Arc::new(Script { name: name.into(), text, stack, bytecode });
        let mut latest = latest();
        latest.truncate(KEPT - 1);
        latest.push_front(script.clone());
        Ok(script)
    }
}

/// In an instance of its own, so that all those that play start from the same heap.
fn bytecode(interpreter: &Guest, name: &str, text: &str) -> Result<Bytecode, Error> {
    let limits = Limits { fuel: FUEL, return_size: 4 * MIB, ..Limits::default() };
    let (mut instance, compile) =
        Instance::new(interpreter, &limits, 0, None, |store, exports| {
            let interface = exports.get_export_index(&mut *store, None, INTERFACE);
            let function = exports.get_export_index(&mut *store, interface.as_ref(), "compile");
            let function = function.expect("every interpreter compiles");
            exports.get_typed_func::<(&str, &str), (Vec<u8>,)>(store, function)
        })?;
    let (bytes,) = instance.call("compiling", |store| compile.call(store, (name, text)))?;
    Ok(Bytecode { bytes, fuel: instance.last_fuel(), memory: instance.memory() })
}
