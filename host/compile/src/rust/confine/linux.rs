use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use roundpen_sandbox::HostError;

use crate::process::{Finished, run_limited, run_tool};

/// The first version already covers reading. Later ones are used where the kernel has them.
const REQUIRED: ABI = ABI::V1;
const WANTED: ABI = ABI::V5;

pub fn check_available() -> Result<(), HostError> {
    ruleset().map(drop).map_err(|error| {
        HostError::new(format!(
            "Rust source is compiled only where rustc can be confined, which takes Landlock \
             (Linux 5.13 or later, with Landlock enabled): {error}. Python sources and ready \
             .wasm components work without it."
        ))
    })
}

/// Single files, because folders such as /usr/lib hold the host's settings too.
pub fn files_to_run(programs: &[PathBuf]) -> Result<Vec<String>, HostError> {
    let mut files = Vec::new();
    for program in programs {
        files.push(program.display().to_string());
        // cargo sets this for what it runs; the confined compiler will not have it.
        let mut ldd = Command::new("ldd");
        ldd.arg(program).env_remove("LD_LIBRARY_PATH");
        let listing = run_tool(&mut ldd, "list the libraries of rustc")?;
        files.extend(listing.lines().filter_map(|line| {
            let (path, _address) = line[line.find('/')?..].rsplit_once(" (")?;
            Some(path.rsplit(" => ").next()?.to_owned())
        }));
    }
    files.sort();
    files.dedup();
    Ok(files)
}

pub fn run(
    mut command: Command,
    readable: &[PathBuf],
    folder: &Path,
    cpu_seconds: u64,
) -> Result<Finished, HostError> {
    // Landlock binds a thread and its children for good, so a thread is spent on it.
    let confined = || {
        restrict_thread(readable, folder)
            .map_err(|error| HostError::because("cannot confine rustc", error))?;
        run_limited(command.current_dir(folder), cpu_seconds)
            .map_err(|error| HostError::because("cannot run rustc", error))
    };
    std::thread::scope(|scope| scope.spawn(confined).join().expect("it does not panic"))
}

fn restrict_thread(readable: &[PathBuf], folder: &Path) -> Result<(), RulesetError> {
    let writable = [folder, Path::new("/dev/null")];
    ruleset()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(WANTED)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(WANTED)))?
        .restrict_self()?;
    Ok(())
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(WANTED))?
        .create()
}
