//! `roundpen build`

use std::path::PathBuf;

use anyhow::ensure;
use bytesize::ByteSize;
use roundpen_arena::{Language, Mode, Plan, Report, Worker};
use roundpen_build::{Built, World, build};
use serde_json::json;

use crate::inspect::SubjectArgs;
use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen build policy.py -o policy.wasm\n  \
    roundpen build runs/othello --game textarena:Othello-v0 -o othello.wasm")]
pub struct Args {
    /// A .py or .rs file, or a run's folder
    source: PathBuf,
    /// The component to write
    #[arg(short, long, value_name = "FILE.wasm")]
    out: PathBuf,
    /// Play the built component on this game, and record its score in it
    #[arg(long)]
    game: Option<String>,
    /// verifier, filter or policy [default: verifier, if it has a checker and no policy]
    #[arg(long, requires = "game")]
    mode: Option<Mode>,
    /// Episodes to play
    #[arg(long, value_name = "N", default_value_t = 100, requires = "game")]
    episodes: u64,
    /// Steps in each episode, at most
    #[arg(long, value_name = "N", default_value_t = Plan::default().steps, requires = "game")]
    steps: u64,
    /// The first episode's seed
    #[arg(long, value_name = "S", default_value_t = Plan::default().seed, requires = "game")]
    seed: u64,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    // Only such a file is taken for a component later, and no source is overwritten.
    let is_wasm = Language::of(&args.out) == Some(Language::Component);
    ensure!(is_wasm, "{} must end in .wasm", args.out.display());
    let subject = args.subject.read(&args.source, args.game.as_deref())?;
    let executor = crate::executor(worker, args.subject.limits.stack())?;
    let mut built = match crate::or_fault(build(&executor, &subject))? {
        Ok(built) => built,
        Err(fault) => return crate::unfit(args.json, "file", &args.source, &fault),
    };
    let moves = built.functions.iter().any(|&name| name == "propose_action" || name == "policy");
    if built.world == World::Harness && !moves {
        let source = args.source.display();
        terminal::note(&format!("{source} cannot move, until it has propose_action or policy."));
    }
    let &Args { steps, seed, .. } = args;
    let (mode, episodes) = (args.mode.unwrap_or(built.mode()), Some(args.episodes));
    let plan = Plan { mode, episodes, steps, seed, limits: subject.limits, ..Plan::default() };
    let game = args.game.as_ref().map(|name| args.subject.settings.spec(name));
    let report = game.map(|game| built.measure(&executor, &game, &plan)).transpose()?;
    let bytes = built.bytes();
    roundpen_store::replace_file(&args.out, &bytes).map_err(|error| {
        roundpen_arena::HostError::because(format!("cannot write {}", args.out.display()), error)
    })?;
    let size = bytes.len();
    print(args, &built, size, report.as_ref())?;
    let fell_short = report.is_some_and(|report| report.falls_short());
    Ok(if fell_short { Status::FellShort } else { Status::Held })
}

fn print(args: &Args, built: &Built, size: usize, report: Option<&Report>) -> anyhow::Result<()> {
    let (file, Built { world, functions, .. }) = (args.out.to_string_lossy(), built);
    if args.json {
        return Ok(terminal::print_json(&json!({
            "file": file,
            "bytes": size,
            "world": world,
            "functions": functions,
            "provenance": built.provenance(),
            "report": report,
            "fault": null,
        }))?);
    }
    let source = &built.provenance().source;
    let title = format!("{file}: {world} from {source}, {}", ByteSize(size as u64));
    Ok(terminal::print(&roundpen_report::summary::build(&title, report))?)
}
