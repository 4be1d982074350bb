//! Packs the sources that set-up builds on the user's machine, so that the binary needs no checkout,
//! and compiles the library that numpy needs, so that set-up needs no compiler.

#[allow(dead_code)]
#[path = "src/rust/toolchain.rs"]
mod toolchain;
mod wasm_build;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const BUNDLES: [(&str, &[&str]); 4] = [
    ("rust-sdk", &["wit", "guest-sdk/rust"]),
    ("python-sdk", &["wit", "guest-sdk/python"]),
    ("numpy-sdk", &["guest-sdk/numpy"]),
    ("textarena-adapter", &["games/textarena"]),
];
const SOURCES: [&str; 7] = ["wit", "rs", "toml", "lock", "py", "tsv", "json"];
const NUMPY_SUPPORT: &str = "src/python/numpy/support.rs";
/// The routines for `long double` and 128-bit integers that numpy's modules import.
const BUILTINS: &str = "addtf3 divtf3 eqtf2 extenddftf2 extendsftf2 fixtfdi fixtfsi fixunstfdi \
    fixunstfsi floatditf floatsitf floatunditf floatunsitf getf2 gttf2 letf2 lttf2 multf3 multi3 \
    netf2 subtf3 trunctfdf2 trunctfsf2 unordtf2";

fn main() -> io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let root = Path::new("../..");
    for (name, folders) in BUNDLES {
        let mut archive = tar::Builder::new(File::create(out.join(name).with_extension("tar"))?);
        // A bundle's hash keys the cache, so it must not depend on times or owners.
        archive.mode(tar::HeaderMode::Deterministic);
        for folder in folders.iter().map(|folder| root.join(folder)) {
            println!("cargo::rerun-if-changed={}", folder.display());
            let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
            for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
                let path = entry?.into_path();
                if path.extension().is_some_and(|end| SOURCES.iter().any(|known| end == *known)) {
                    let name = path.strip_prefix(root).expect("the walk started there");
                    archive.append_path_with_name(&path, name)?;
                }
            }
        }
        archive.finish()?;
    }
    compile_numpy_support(&out.join("numpy-support.so"))
}

fn compile_numpy_support(output: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={NUMPY_SUPPORT}");
    let mut command = wasm_build::rustc_with_target()?;
    command.args([NUMPY_SUPPORT, "--edition=2024", "--crate-type=cdylib", "--target"]);
    command.args([toolchain::TARGET, "-O", "-Cstrip=debuginfo", "-Crelocation-model=pic"]);
    // The target's own linker would make a component.
    command.args(["-Clinker=rust-lld", "-Clinker-flavor=wasm-ld"]);
    command.arg("-Clink-args=-shared --experimental-pic -Bsymbolic");
    command.args(BUILTINS.split(' ').map(|name| format!("-Clink-arg=--export=__{name}")));
    wasm_build::run(command.arg("-o").arg(output)).map(drop)
}
