//! `roundpen setup`

use roundpen_api::Frontend;
use roundpen_arena::{Cache, GameSpec, Packages, Role, Sandbox};
use serde_json::json;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Afterwards no run needs the network, and the cache may be read-only.\n\n\
    Example:\n  ROUNDPEN_CACHE=/opt/roundpen roundpen setup")]
pub struct Args {
    /// Leave out what .rs files need, for a machine without Rust
    #[arg(long)]
    no_rust: bool,
    /// Leave out the Python interpreters that have numpy
    #[arg(long)]
    no_numpy: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let executor = frontend.executor(Sandbox::DEFAULT_STACK)?;
    let compiler = executor.compiler();
    let harness = compiler.interpreter(Role::Harness)?.interpreter;
    let game = compiler.interpreter(Role::Game)?.interpreter;
    compiler.set_up_built_games(Packages::Standard)?;
    if !args.no_numpy {
        compiler.interpreter_with(Role::Harness, Packages::Numpy)?;
        compiler.interpreter_with(Role::Game, Packages::Numpy)?;
        compiler.set_up_built_games(Packages::Numpy)?;
    }
    for name in GameSpec::built_in() {
        executor.game(&GameSpec::new(name))?;
    }
    if !args.no_rust {
        compiler.set_up_rust()?;
    }
    let cache = Cache::for_user()?.root().display().to_string();
    let interpreters = json!({ "harness": harness, "game": game });
    let (rust, numpy) = (!args.no_rust, !args.no_numpy);
    let ready =
        json!({ "cache": cache, "interpreters": interpreters, "rust": rust, "numpy": numpy });
    terminal::print_either(args.json, &ready, |_| format!("Ready. The cache is {cache}"))?;
    Ok(Status::Held)
}
