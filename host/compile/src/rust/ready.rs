//! Whether this machine can compile Rust sources. Nothing here installs anything.

use std::path::{Path, PathBuf};
use std::process::Command;

use roundpen_sandbox::HostError;

use super::toolchain::{TARGET, target_installer};
use super::{confine, rustc};
use crate::cache;
use crate::process::run_tool;

/// The sysroot of the user's Rust, and what its rustc says to `-vV`.
pub fn find() -> Result<(String, String), HostError> {
    // Asked from the root, so that no project's rust-toolchain.toml picks another compiler.
    let mut proxy = Command::new("rustc");
    proxy.args(["--print", "sysroot"]).current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
    let sysroot = run_tool(&mut proxy, "find Rust, which .rs files need (see rustup.rs)")?;
    let version = run_tool(Command::new(rustc::path(sysroot.as_ref())).arg("-vV"), "run rustc")?;
    Ok((sysroot, version))
}

/// Compiles an empty crate for the wasm target, and returns rustc's version.
pub fn try_wasm_target() -> Result<String, HostError> {
    const NEEDED: &str = env!("CARGO_PKG_RUST_VERSION");
    let (sysroot, version) = find()?;
    let (sysroot, release) = (Path::new(&sysroot), version.split(' ').nth(1).unwrap_or_default());
    let numbers =
        |text: &str| Vec::from_iter(text.split('.').map_while(|it| it.parse::<u32>().ok()));
    if numbers(release) < numbers(NEEDED) {
        return Err(HostError::new(format!("Rust {release} is older than {NEEDED}")));
    }
    if target_installer(sysroot).is_some() {
        return Err(HostError::new(format!("Rust {release} lacks the {TARGET} target")));
    }
    let folder = cache::private_folder(&std::env::temp_dir())?;
    let mut command = Command::new(rustc::path(sysroot));
    command.args(["-", "--crate-type=cdylib", "--target", TARGET]).current_dir(folder.path());
    run_tool(&mut command, &format!("compile for {TARGET}"))?;
    // Building the SDK's libraries also takes this machine's linker, for their macros.
    let mut command = Command::new(rustc::path(sysroot));
    command.args(["-", "--crate-type=proc-macro"]).current_dir(folder.path());
    run_tool(&mut command, "link for this machine, which takes a C compiler")?;
    Ok(format!("Rust {release} compiles for {TARGET}"))
}

/// Confines a program as rustc would be, and has it read a file of its own and one beyond them.
pub fn try_confinement() -> Result<String, HostError> {
    const READER: &str = "/bin/cat";
    confine::check_available()?;
    let readable =
        Vec::from_iter(confine::files_to_run(&[READER.into()])?.iter().map(PathBuf::from));
    let temporary = std::env::temp_dir();
    let (own, other) = (cache::private_folder(&temporary)?, cache::private_folder(&temporary)?);
    let can_read = |folder: &Path| {
        let (file, mut command) = (folder.join("file"), Command::new(READER));
        cache::write(&file, "")?;
        command.arg(file);
        confine::run(command, &readable, own.path(), 10).map(|it| it.status.success())
    };
    match (can_read(own.path())?, can_read(other.path())?) {
        (true, false) => Ok("a confined program reads its own files, and no others".into()),
        (false, _) => Err(HostError::new("a confined program cannot read its own files")),
        (true, true) => Err(HostError::new("a confined program can read beyond its own files")),
    }
}
