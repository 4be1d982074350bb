//! `roundpen export`

use std::path::PathBuf;

use roundpen_store::Run;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    roundpen export runs/othello > calls.jsonl    # then --model replay:calls.jsonl")]
pub struct Args {
    /// A run's folder
    run: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    Run::read(&args.run)?.export()?.iter().try_for_each(terminal::print_json)?;
    Ok(Status::Held)
}
