//! For the build scripts that compile to WebAssembly: this crate's and the arena's.

use std::io;
use std::process::{Command, Stdio};

use crate::toolchain;

/// The compiler that Cargo uses, once it has the target.
pub fn rustc_with_target() -> io::Result<Command> {
    let rustc = || Command::new(std::env::var_os("RUSTC").expect("cargo sets RUSTC"));
    let sysroot = run(rustc().args(["--print", "sysroot"]))?;
    if let Some(mut rustup) = toolchain::target_installer(sysroot.trim_end().as_ref()) {
        run(&mut rustup)?;
    }
    Ok(rustc())
}

/// Returns what it printed.
pub fn run(command: &mut Command) -> io::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output =
        output.map_err(|error| io::Error::other(format!("cannot start {command:?}: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(format!("{command:?} failed")));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}
