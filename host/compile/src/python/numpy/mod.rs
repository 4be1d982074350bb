//! Ports numpy's own WebAssembly wheel, which is built for Emscripten, to our interpreter.
//!
//! This handles the pinned wheel only. Each edit checks what it replaces, so another fails loudly.
//! When the pin moves, find the offsets and short functions of `edits.rs` again, and run
//! `checks/numpy`.

mod edits;
mod extension;
mod imports;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use imports::imports_numpy;
use walkdir::WalkDir;

const SUPPORT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/numpy-support.so"));
const THEIR_SUFFIX: &str = ".cpython-314-wasm32-emscripten.so";
/// componentize-py links every file with this suffix.
const OUR_SUFFIX: &str = ".cpython-314-wasm32-wasi.so";
/// numpy's tests and their helpers, and tools that need a compiler.
const LEFT_OUT: [&str; 6] = ["tests", "conftest.py", "_simd", "_pyinstaller", "_examples", "f2py"];

/// All that decides the output, for the cache's key.
pub const RECIPE: [&[u8]; 4] =
    [include_bytes!("mod.rs"), include_bytes!("edits.rs"), include_bytes!("extension.rs"), SUPPORT];

/// Writes the package into `folder`, from the unpacked `wheel`.
pub fn port(wheel: &Path, folder: &Path) -> Result<()> {
    let entries = WalkDir::new(wheel.join("numpy")).into_iter();
    for entry in entries.filter_entry(|it| !is_left_out(&it.file_name().to_string_lossy())) {
        let entry = entry?;
        let name = entry.path().strip_prefix(wheel)?.to_string_lossy();
        if entry.file_type().is_dir() {
            fs::create_dir_all(folder.join(&*name))?;
        } else if let Some(module) = name.strip_suffix(THEIR_SUFFIX) {
            let ported = extension::port(module, &fs::read(entry.path())?);
            let file = folder.join(format!("{module}{OUR_SUFFIX}"));
            fs::write(file, ported.with_context(|| format!("in {name}"))?)?;
        } else if name.ends_with(".py") {
            fs::copy(entry.path(), folder.join(&*name))?;
        }
    }
    for (name, old, new) in edits::OF_PYTHON {
        let text = fs::read_to_string(folder.join(name))?;
        ensure!(text.contains(old), "{name} lacks {old:?}");
        fs::write(folder.join(name), text.replace(old, new))?;
    }
    Ok(fs::write(folder.join(format!("numpy_support{OUR_SUFFIX}")), SUPPORT)?)
}

fn is_left_out(name: &str) -> bool {
    match name.strip_suffix(THEIR_SUFFIX) {
        Some(module) => module.ends_with("_tests") || LEFT_OUT.contains(&module),
        None => LEFT_OUT.contains(&name),
    }
}
