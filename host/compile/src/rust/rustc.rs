//! One confined call of rustc.

use std::path::{Path, PathBuf};
use std::process::Command;

use roundpen_sandbox::{Error, Fault, FaultKind, HostError};

use super::toolchain::{FEATURES, TARGET};
use super::{Sdk, confine};
use crate::Role;
use crate::cache;

pub const SOURCE: &str = "source.rs";
const OUTPUT: &str = "source.wasm";
const CPU_SECONDS: u64 = 10;
/// The heap that is there from the start. An instance whose memory grows cannot be restored.
pub const INITIAL_HEAP: u64 = 1 << 20;

pub const FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-type=cdylib",
    "--color=never",
    "--allow=warnings",
    "--allow=static_mut_refs",
    "-Copt-level=3",
    // One codegen unit gives quicker code, and for one file compiles sooner too.
    "-Ccodegen-units=1",
    "-Cpanic=abort",
    FEATURES,
];

/// Whether a component says which functions were inlined where.
#[derive(Clone, Copy)]
pub enum DebugInfo {
    Stripped,
    Kept,
}

impl DebugInfo {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Stripped => "-Cstrip=debuginfo",
            Self::Kept => "-Cdebuginfo=limited",
        }
    }
}

/// rustup's proxy needs an environment, so the real program is called.
pub fn path(sysroot: &Path) -> PathBuf {
    sysroot.join("bin/rustc")
}

pub fn compile(
    sdk: &Sdk,
    text: &str,
    role: Role,
    stack: u64,
    debug_info: DebugInfo,
) -> Result<Vec<u8>, Error> {
    let folder = cache::private_folder(&std::env::temp_dir())?;
    let folder = folder.path();
    // The author's file is the crate's root and the addition comes last, so lines keep their numbers.
    let (crate_name, addition) = match role {
        Role::Harness => ("harness", "\n::roundpen_guest::export_harness!();\n"),
        Role::Game => ("game", ""),
        Role::Agent => ("agent", "\n::roundpen_guest::export_agent!();\n"),
    };
    cache::write(&folder.join(SOURCE), [text, addition].concat())?;

    let mut command = Command::new(path(&sdk.sysroot));
    command.args(FLAGS).arg(debug_info.flag()).args([
        SOURCE,
        "-o",
        OUTPUT,
        "--target",
        TARGET,
        "--crate-name",
        crate_name,
    ]);
    let stack = stack.next_multiple_of(16);
    command.arg(format!("-Clink-arg=-zstack-size={stack}"));
    command.arg(format!("-Clink-arg=--initial-heap={INITIAL_HEAP}"));
    command.arg("--sysroot").arg(&sdk.sysroot).arg("-L").arg(&sdk.libraries);
    for library in &sdk.externs {
        command.arg("--extern").arg(library);
    }
    let finished = confine::run(command, &sdk.readable, folder, CPU_SECONDS)?;

    if finished.status.success() {
        return Ok(cache::read(&folder.join(OUTPUT))?);
    }
    // A source can make rustc print these words, so the disk is checked too.
    if finished.stderr.contains("No space left on device") && is_full(folder) {
        return Err(HostError::new(format!("no space is left in {}", folder.display())).into());
    }
    let overrun = finished.overrun().map(|overrun| {
        format!("{overrun}; look for a constant, macro or type that never finishes expanding\n")
    });
    let mut message = overrun.unwrap_or_default() + &finished.stderr;
    // Diagnostics go into prompts, which should not learn of the host's folders.
    for (private, public) in [(folder, "."), (&sdk.libraries, "<sdk>"), (&sdk.sysroot, "<rust>")] {
        message = message.replace(&*private.to_string_lossy(), public);
    }
    Err(Fault::new(FaultKind::CompileError, message).into())
}

fn is_full(folder: &Path) -> bool {
    const ROOM_TO_COMPILE: u64 = 64 << 20;
    rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail * disk.f_frsize < ROOM_TO_COMPILE)
}
