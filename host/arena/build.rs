//! Compiles the games in games/ to components, for embedding.

#[path = "../compile/src/rust/toolchain.rs"]
mod toolchain;
#[path = "../compile/wasm_build.rs"]
mod wasm_build;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    wasm_build::rustc_with_target()?;

    let mut games = Vec::new();
    for entry in fs::read_dir(root.join("games"))? {
        let entry = entry?;
        if entry.path().join("Cargo.toml").exists() {
            games.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    games.sort();
    for input in ["games", "guest-sdk/rust", "wit", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    // Cargo runs this script anew for clippy and for each platform. CI has those runs share a build.
    let target = env::var_os("ROUNDPEN_GAMES_TARGET").map_or(out.join("target"), PathBuf::from);
    let mut cargo =
        toolchain::cargo_build(env::var("CARGO")?.as_ref(), &root.join("Cargo.toml"), &target);
    wasm_build::run(cargo.args(["--profile", "guest", "--package", "roundpen-game-*"]))?;

    let mut table = String::from("&[\n");
    for name in games {
        let file = format!("roundpen_game_{}.wasm", name.replace('-', "_"));
        let file = target.join(toolchain::TARGET).join("guest").join(file);
        writeln!(table, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("games.rs"), table + "]")?)
}
