//! Finds the user's Rust, and gives it the wasm target. Uses only `std`: the build
//! scripts that compile to WebAssembly include this file too.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const TARGET: &str = "wasm32-wasip2";

pub const FEATURES: &str = "-Ctarget-feature=+simd128";

pub fn target_libraries(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TARGET).join("lib")
}

/// The command that adds the target, if it is missing.
pub fn target_installer(sysroot: &Path) -> Option<Command> {
    let installed =
        target_libraries(sysroot).read_dir().is_ok_and(|mut in_it| in_it.next().is_some());
    (!installed).then(|| {
        let mut rustup = Command::new("rustup");
        rustup.args(["target", "add", TARGET, "--toolchain"]).args(sysroot.file_name());
        rustup
    })
}

/// `cargo build` for the target, free of the settings of whatever build started this process.
pub fn cargo_build(cargo: &Path, manifest: &Path, target_folder: &Path) -> Command {
    let mut command = Command::new(cargo);
    command.args(["build", "--locked", "--target", TARGET, "--manifest-path"]).arg(manifest);
    command.arg("--target-dir").arg(target_folder);
    command.env("CARGO_BUILD_BUILD_DIR", target_folder).env("CARGO_ENCODED_RUSTFLAGS", FEATURES);
    command.env_remove("RUSTC_WORKSPACE_WRAPPER");
    command
}
