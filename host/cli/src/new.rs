//! `roundpen new`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, bail};
use roundpen_arena::{Language, Role};

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roundpen new harness mine.py\n  roundpen new game duel.rs\n  \
    roundpen new agent careful.py"
)]
pub struct Args {
    kind: Kind,
    /// A new .py or .rs file
    file: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Harness,
    Game,
    Agent,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let name = args.file.to_string_lossy();
    let Some(language) = Language::of(&args.file).filter(|it| Language::EDITABLE.contains(it))
    else {
        bail!("{name} must end in .py or .rs, which picks the language");
    };
    let template = language.template(match args.kind {
        Kind::Harness => Role::Harness,
        Kind::Game => Role::Game,
        Kind::Agent => Role::Agent,
    });
    File::create_new(&args.file)
        .and_then(|mut file| file.write_all(template.as_bytes()))
        .with_context(|| format!("cannot create {name}"))?;
    let word = shlex::try_quote(&name)?;
    terminal::print(&match args.kind {
        Kind::Harness => format!("Wrote {name}. Try: roundpen eval {word} --game tic-tac-toe"),
        Kind::Game => format!("Wrote {name}. Try: roundpen check {word}"),
        Kind::Agent => {
            format!("Wrote {name}. Try: roundpen agent --tasks DIR --model MODEL --harness {word}")
        }
    })?;
    Ok(Status::Held)
}
