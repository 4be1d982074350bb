//! `roundpen show`

use std::path::PathBuf;

use roundpen_report::RunReport;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen show runs/othello\n  \
    roundpen show runs/othello node 1 --full\n  \
    roundpen show runs/evolve candidate r1-p2 --json")]
pub struct Args {
    /// A run's folder. The run may still be going on
    run: PathBuf,
    /// `node N`, `iteration N`, `match N`, `candidate ID`, `trial KEY` or `best`. In a run of
    /// several games, a game's name, alone or before these
    part: Vec<String>,
    /// Cut nothing short, and add sources, prompts and replies
    #[arg(long)]
    full: bool,
    /// Print all the data as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let view = RunReport::open(&args.run)?.view(&args.part.join(" "))?;
    terminal::print_either(args.json, &view, |view| view.page().text(args.full))?;
    Ok(Status::Held)
}
