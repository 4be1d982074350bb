//! `roundpen inspect`

use std::path::{Path, PathBuf};

use roundpen_arena::Worker;
use roundpen_build::{Inspection, Subject, World, inspect, wit_of};
use roundpen_play::HarnessSpec;
use roundpen_report::words::indented;
use serde_json::Value;

use crate::game_args::GameArgs;
use crate::limit_args::LimitArgs;
use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if the file does not load.\n\n\
    Examples:\n  roundpen inspect policy.wasm\n  roundpen inspect agent.py --json")]
pub struct Args {
    /// A .wasm, .py or .rs file, or a run's folder
    file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Print the WIT that a built component carries, and nothing else
    #[arg(long, conflicts_with = "json")]
    wit: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

#[derive(clap::Args)]
pub struct SubjectArgs {
    /// harness, policy, agent or game [default: told from the file]
    #[arg(long, value_parser = world)]
    role: Option<World>,
    #[command(flatten)]
    pub settings: GameArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl SubjectArgs {
    pub fn read(&self, path: &Path, game: Option<&str>) -> anyhow::Result<Subject> {
        let mut subject = Subject::read(&file_in(path, game)?)?;
        (subject.world, subject.limits) = (self.role, self.limits.limits());
        subject.as_game = self.settings.spec(&subject.as_game.name);
        Ok(subject)
    }
}

/// The file itself, or the harness in a run's folder.
pub fn file_in(path: &Path, game: Option<&str>) -> anyhow::Result<PathBuf> {
    Ok(HarnessSpec::from(path).file(game)?)
}

fn world(name: &str) -> Result<World, &'static str> {
    let mut worlds = World::ALL.into_iter();
    worlds.find(|world| world.to_string() == name).ok_or("use harness, policy, agent or game")
}

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let subject = args.subject.read(&args.file, None)?;
    if args.wit {
        terminal::print(wit_of(&subject)?.trim_end())?;
        return Ok(Status::Held);
    }
    let found = inspect(&crate::executor(worker, args.subject.limits.stack())?, &subject)?;
    match args.json {
        true => terminal::print_json(&found)?,
        false => terminal::print(&summary(&args.file, &found)?)?,
    }
    Ok(if found.fault.is_some() { Status::FellShort } else { Status::Held })
}

fn summary(file: &Path, found: &Inspection) -> serde_json::Result<String> {
    // As JSON, no text of the file's can pass for a line of ours.
    let pretty =
        |value: Option<Value>| value.as_ref().map(serde_json::to_string_pretty).transpose();
    let rows = [
        ("world", found.world.map(|world| world.to_string())),
        ("functions", Some(found.functions.join(", "))),
        ("exports", Some(found.exports.join("\n"))),
        ("imports", Some(found.imports.join("\n"))),
        ("claims", pretty(found.provenance.clone())?),
        ("hooks", pretty(found.hooks.clone().map(Value::Object))?),
        ("game", pretty(found.game.clone())?),
        ("fault", found.fault.as_ref().map(ToString::to_string)),
    ];
    let mut text = file.display().to_string();
    for (label, value) in rows {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            text += &format!("\n  {label:<10} {}", indented(&value, 13));
        }
    }
    Ok(text)
}
