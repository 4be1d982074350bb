//! Where a Rust guest was when it was stopped.

use wasmtime::WasmCoreDump;

const MAX_FRAMES_SHOWN: usize = 8;

/// The innermost functions that are not the standard library's or ours.
pub fn read(dump: &WasmCoreDump) -> Option<String> {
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
