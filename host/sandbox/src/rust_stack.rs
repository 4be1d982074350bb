//! Where a compiled guest was when it was stopped, and whether it had any stack left.

use wasmtime::{Mutability, Store, WasmCoreDump};

use crate::InstanceState;

const MAX_FRAMES_SHOWN: usize = 8;

/// Compiled languages keep a second stack at the bottom of linear memory, with its
/// pointer in the first mutable global. Overflowing it is an access below address 0.
pub(crate) fn is_spent(store: &mut Store<InstanceState>, dump: &WasmCoreDump) -> bool {
    // A leaf function may use this much without moving the pointer.
    const RED_ZONE: i32 = 128;
    let mut globals = dump.globals().iter();
    let pointer = globals.find(|global| global.ty(&*store).mutability() == Mutability::Var);
    pointer.and_then(|global| global.get(store).i32()).is_some_and(|address| address <= RED_ZONE)
}

/// The innermost functions that are not the standard library's or ours.
pub(crate) fn read(dump: &WasmCoreDump) -> Option<String> {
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
