//! The libraries that every Rust source is linked with, built once for each rustc.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use roundpen_sandbox::{Error, HostError};

use super::toolchain::{FEATURES, TARGET, cargo_build, target_installer, target_libraries};
use super::{DebugInfo, confine, rustc};
use crate::cache::{self, Cache, cannot};
use crate::process::run_tool;
use crate::{Role, bundle};

/// The name that authors use for each library, and its crate.
const EXTERNS: [(&str, &str); 3] =
    [("roundpen_guest", "roundpen_guest"), ("rand", "rand"), ("regex", "regex_lite")];
const LIBRARIES: &str = "lib";
const TOOL_FILES: &str = "tool-files";

#[derive(Clone)]
pub struct Sdk {
    pub sysroot: PathBuf,
    pub libraries: PathBuf,
    /// `NAME=FILE`, for `--extern`.
    pub externs: Vec<OsString>,
    /// All that a confined rustc may read, besides its source.
    pub readable: Vec<PathBuf>,
}

impl Sdk {
    pub fn install(cache: &Cache) -> Result<Self, Error> {
        confine::check_available()?;
        let (sysroot, version) = super::ready::find()?;
        let key = cache::key(&[bundle::RUST_SDK, sysroot.as_bytes(), version.as_bytes()]);

        let sysroot = PathBuf::from(sysroot);
        if let Some(mut rustup) = target_installer(&sysroot) {
            // Two rustups at once damage a toolchain.
            let lock = fs::File::open(&sysroot).and_then(|folder| folder.lock().map(|()| folder));
            let _lock = lock.map_err(cannot("lock", &sysroot))?;
            cache.announce(&format!("Adding Rust's {TARGET} target"));
            run_tool(&mut rustup, &format!("add the {TARGET} target"))?;
        }
        let folder = cache.installed("rust-sdk", &key, |folder| {
            cache.announce("Building the libraries for Rust harnesses");
            build_libraries(&sysroot, folder)?;
            let host = version.lines().find_map(|line| line.strip_prefix("host: "));
            let linkers = sysroot.join("lib/rustlib").join(host.unwrap_or_default()).join("bin");
            let tools = [
                rustc::path(&sysroot),
                linkers.join("wasm-component-ld"),
                linkers.join("rust-lld"),
            ];
            cache::write(&folder.join(TOOL_FILES), confine::files_to_run(&tools)?.join("\n"))?;
            // An empty source is compiled now, so that a broken SDK is not blamed on a harness.
            let sdk = Self::open(&sysroot, folder)?;
            rustc::compile(&sdk, "", Role::Harness, 1 << 20, DebugInfo::Stripped).map(drop)
        })?;
        Ok(Self::open(&sysroot, &folder)?)
    }

    fn open(sysroot: &Path, folder: &Path) -> Result<Self, HostError> {
        let libraries = folder.join(LIBRARIES);
        let files = files_in(&libraries)?;
        let externs = EXTERNS.iter().flat_map(|(name, library)| {
            let prefix = format!("lib{library}-");
            let fits = |file: &&PathBuf| {
                file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix))
            };
            let mut argument = OsString::from(format!("{name}="));
            argument.push(files.iter().find(fits)?);
            Some(argument)
        });
        let tool_files = cache::read_text(&folder.join(TOOL_FILES))?;
        let mut readable: Vec<_> = tool_files.lines().map(PathBuf::from).collect();
        readable.extend([target_libraries(sysroot), libraries.clone()]);
        Ok(Self { sysroot: sysroot.to_owned(), externs: externs.collect(), libraries, readable })
    }
}

fn build_libraries(sysroot: &Path, folder: &Path) -> Result<(), HostError> {
    let work = cache::private_folder(folder)?;
    bundle::unpack(bundle::RUST_SDK, work.path())?;
    let manifest = work.path().join("guest-sdk/rust/prebuilt/Cargo.toml");
    let target = work.path().join("target");
    let mut cargo = cargo_build(&sysroot.join("bin/cargo"), &manifest, &target);
    // Panic messages hold source paths, which would tell a guest of the host's folders.
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let hidden = [std::env::home_dir(), cargo_home, Some(work.path().to_owned())];
    let flags =
        hidden.iter().flatten().map(|path| format!("--remap-path-prefix={}=", path.display()));
    cargo.arg("--release").env("RUSTC", rustc::path(sysroot));
    cargo.env(
        "CARGO_ENCODED_RUSTFLAGS",
        flags.chain([FEATURES.into()]).collect::<Vec<_>>().join("\x1f"),
    );
    run_tool(&mut cargo, "build the libraries for Rust harnesses")?;

    let libraries = folder.join(LIBRARIES);
    fs::create_dir(&libraries).map_err(cannot("write", &libraries))?;
    // rustc opens a library's procedural macros too, though nothing here calls them.
    let wanted = [
        (target.join(TARGET).join("release/deps"), "rlib"),
        (target.join("release/deps"), std::env::consts::DLL_EXTENSION),
    ];
    for (built, extension) in wanted {
        for file in files_in(&built)? {
            if file.extension().is_some_and(|found| found == extension) {
                let copy = libraries.join(file.file_name().unwrap_or_default());
                fs::copy(&file, &copy).map_err(cannot("write", &copy))?;
            }
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, HostError> {
    let entries = fs::read_dir(folder).map_err(cannot("read", folder))?;
    entries.map(|entry| Ok(entry.map_err(cannot("read", folder))?.path())).collect()
}
