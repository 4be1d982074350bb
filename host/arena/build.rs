//! Compiles the games in games/ to components, for embedding.

#[path = "../compile/src/rust/toolchain.rs"]
mod toolchain;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sysroot = run(Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]))?;
    if let Some(mut rustup) = toolchain::target_installer(sysroot.trim_end().as_ref()) {
        run(&mut rustup)?;
    }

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

    let target = out.join("target");
    let mut cargo =
        toolchain::cargo_build(env::var("CARGO")?.as_ref(), &root.join("Cargo.toml"), &target);
    run(cargo.args(["--profile", "guest", "--package", "roundpen-game-*"]))?;

    let mut table = String::from("&[\n");
    for name in games {
        let file = format!("roundpen_game_{}.wasm", name.replace('-', "_"));
        let file = target.join(toolchain::TARGET).join("guest").join(file);
        writeln!(table, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("games.rs"), table + "]")?)
}

fn run(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !output.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
