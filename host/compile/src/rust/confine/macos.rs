use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use roundpen_sandbox::HostError;

use crate::cache::cannot;
use crate::process::{Finished, run_limited};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const PROFILE: &str = include_str!("rustc.sb");

pub fn check_available() -> Result<(), HostError> {
    if Path::new(SANDBOX_EXEC).exists() {
        return Ok(());
    }
    Err(HostError::new(format!(
        "Rust source is compiled only where rustc can be confined, which takes {SANDBOX_EXEC}. \
         Python sources and ready .wasm components work without it."
    )))
}

/// A toolchain keeps each program's libraries in `lib`, beside its `bin`.
pub fn files_to_run(programs: &[PathBuf]) -> Result<Vec<String>, HostError> {
    let libraries =
        programs.iter().filter_map(|program| Some(program.parent()?.parent()?.join("lib")));
    Ok(programs.iter().cloned().chain(libraries).map(|path| path.display().to_string()).collect())
}

pub fn run(
    command: Command,
    readable: &[PathBuf],
    folder: &Path,
    cpu_seconds: u64,
) -> Result<Finished, HostError> {
    // Paths go in as parameters, never as text of the profile, and rules see them resolved.
    let mut profile = PROFILE.to_owned();
    let mut confined = Command::new(SANDBOX_EXEC);
    let folder = folder.canonicalize().map_err(cannot("use", folder))?;
    confined.arg(format!("-DFOLDER={}", folder.display()));
    for (index, path) in readable.iter().filter_map(|path| path.canonicalize().ok()).enumerate() {
        confined.arg(format!("-DREAD{index}={}", path.display()));
        let _ = writeln!(profile, "(allow file-read* (subpath (param \"READ{index}\")))");
    }
    confined.args(["-p", &profile]).arg(command.get_program()).args(command.get_args());
    run_limited(confined.current_dir(folder), cpu_seconds)
        .map_err(|error| HostError::because("cannot run rustc", error))
}
