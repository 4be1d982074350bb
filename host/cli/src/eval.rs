//! `roundpen eval`

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use roundpen_api::{EvalOptions, Frontend};
use roundpen_arena::{Blame, Failure, Report};
use roundpen_play::{HarnessSpec, PlayerSpec};
use roundpen_report::summary;
use serde_json::json;

use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    roundpen eval othello.py --game textarena:Othello-v0-train\n  \
    roundpen eval a.rs b.py --game tic-tac-toe --episodes 100 --json")]
pub struct Args {
    /// .py, .rs or .wasm files, or folders of runs; each gets a result of its own
    #[arg(required = true, value_name = "HARNESS")]
    harnesses: Vec<PathBuf>,
    /// A built-in game, textarena:ID, or a .wasm, .rs or .py file.
    /// With the Python package, also gymnasium:ID, pettingzoo:ID and openspiel:NAME
    #[arg(long)]
    game: String,
    #[command(flatten)]
    options: EvalOptions,
}

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    // The files are read first, so that a mistyped path is reported before any set-up or play.
    let read = |path| HarnessSpec::from(path).read(Some(&args.game));
    let sources: Vec<_> = args.harnesses.iter().map(read).collect::<Result<_, _>>()?;
    let evaluation = args.options.open(frontend, &args.game)?;
    let mut status = Status::Held;
    for (path, source) in args.harnesses.iter().zip(sources) {
        let bar = match args.options.opponent {
            Some(PlayerSpec::Human) => ProgressBar::hidden(),
            _ => terminal::progress_bar(&path.to_string_lossy(), evaluation.plan.work()),
        };
        let report = evaluation.run(&source, &move |work| bar.inc(work))?;
        print(args, path, &report)?;
        if report.falls_short() {
            status = Status::FellShort;
        } else if report.blames(Blame::Game) && status == Status::Held {
            status = Status::NotDone;
        }
    }
    Ok(status)
}

fn print(args: &Args, path: &Path, report: &Report) -> anyhow::Result<()> {
    if !args.options.json {
        let against =
            args.options.opponent.as_ref().map(|it| format!(", against {it}")).unwrap_or_default();
        let title = format!("{} on {}, as a {}{against}", path.display(), args.game, report.mode);
        let replay: &dyn Fn(&Failure) -> String =
            &|it| args.options.replay_command(path, &args.game, report, it);
        let text =
            summary::evaluation(&title, report, args.options.replay.is_none().then_some(replay));
        return Ok(terminal::print(&text)?);
    }
    let mut line = json!({ "harness": path.to_string_lossy(), "game": args.game });
    if let Some(opponent) = &args.options.opponent {
        line["opponent"] = opponent.to_string().into();
    }
    if let (Some(line), serde_json::Value::Object(report)) = (line.as_object_mut(), json!(report)) {
        line.extend(report);
    }
    for (index, failure) in report.failures.iter().enumerate() {
        line["failures"][index]["replay"] =
            args.options.replay_command(path, &args.game, report, failure).into();
    }
    Ok(terminal::print_json(&line)?)
}
