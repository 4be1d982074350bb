//! Where a Python guest was when it was stopped.
//!
//! A trap raises no exception, and a trapped component cannot be entered again.
//! Its core functions can, so the interpreter is asked through CPython's C API.
//! That runs inside the sandbox on little fuel; if it fails, the place is unknown.

use roundpen_sandbox::InstanceState;
use wasmtime::{Store, WasmCoreDump, WasmParams, WasmResults};

/// The core functions that an interpreter must export for its stack to be read.
pub const EXPORTS: [&str; 6] = [
    "PyGILState_Ensure",
    "PyGC_Disable",
    "PyMem_RawMalloc",
    "PySys_GetObject",
    "PyObject_CallNoArgs",
    "PyUnicode_AsUTF8",
];

/// The attribute of `sys` where the Python SDK keeps a function that formats the stack.
const FORMATTER: &[u8] = b"roundpen_stack\0";
const FUEL: u64 = 100_000_000;
const MAX_TEXT_BYTES: usize = 8 << 10;

pub fn read(store: &mut Store<InstanceState>, dump: &WasmCoreDump) -> Option<String> {
    let mut instances = dump.instances().iter().copied();
    let python = instances.find(|core| core.get_func(&mut *store, "PySys_GetObject").is_some())?;
    let memory = *dump.memories().first()?;
    store.set_fuel(FUEL).ok()?;

    // Python lets go of its lock while it sleeps or writes.
    call::<(), u32>(store, python, "PyGILState_Ensure", ())?;
    // The interrupted frames are not in a state that the collector could walk.
    call::<(), u32>(store, python, "PyGC_Disable", ())?;
    let name: u32 = call(store, python, "PyMem_RawMalloc", FORMATTER.len() as u32)?;
    memory.write(&mut *store, name as usize, FORMATTER).ok()?;
    let formatter: u32 = call(store, python, "PySys_GetObject", name)?;
    let text: u32 = call(store, python, "PyObject_CallNoArgs", non_null(formatter)?)?;
    let utf8: u32 = call(store, python, "PyUnicode_AsUTF8", non_null(text)?)?;

    let bytes = memory.data(&*store).get(non_null(utf8)? as usize..)?;
    let length = bytes.iter().take(MAX_TEXT_BYTES).take_while(|byte| **byte != 0).count();
    Some(String::from_utf8_lossy(&bytes[..length]).into_owned())
}

fn call<Params: WasmParams, Results: WasmResults>(
    store: &mut Store<InstanceState>,
    python: wasmtime::Instance,
    name: &str,
    params: Params,
) -> Option<Results> {
    let function = python.get_typed_func::<Params, Results>(&mut *store, name).ok()?;
    function.call(store, params).ok()
}

fn non_null(pointer: u32) -> Option<u32> {
    (pointer != 0).then_some(pointer)
}
