//! `roundpen eval`

mod args;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
pub use args::Args;
use indicatif::ProgressBar;
use roundpen_arena::{Blame, Failure, Report, Source, Worker};
use roundpen_play::{HarnessSpec, PlayContext, PlayerSpec};
use roundpen_report::summary;
use serde_json::json;

use crate::play::Terminal;
use crate::{Status, terminal};

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let mut plan = args.plan();
    plan.validate()?;
    // A mistyped path should not wait for set-up, or for the harnesses before it.
    let read = |path: &PathBuf| HarnessSpec::from(path).read(Some(&args.game));
    let sources: Vec<Source> = args.harnesses.iter().map(read).collect::<Result<_, _>>()?;
    let executor = crate::executor(worker, args.limits.stack())?;
    let game = crate::or_fault(executor.game(&args.settings.spec(&args.game)))?;
    if let (Some(opponent), Ok(game)) = (&args.opponent, &game) {
        game.require_opponents()?;
        let context =
            PlayContext::new(&executor, args.model.settings(), args.model.ledger(), plan.limits);
        let context = PlayContext { console: Some(Arc::new(Terminal)), ..context };
        let opponent = opponent.open(&context, game, "opponent").context("the opponent")?;
        plan.opponent = Some(Arc::new(opponent));
    }

    let mut status = Status::Held;
    for (path, source) in args.harnesses.iter().zip(sources) {
        let report = match &game {
            Ok(game) => {
                let bar = match args.opponent {
                    Some(PlayerSpec::Human) => ProgressBar::hidden(),
                    _ => terminal::progress_bar(&path.to_string_lossy(), plan.work()),
                };
                let report = executor.evaluate_with_progress(&source, game, &plan, &|n| bar.inc(n));
                bar.finish_and_clear();
                report?
            }
            Err(fault) => Report::of_fault(fault.clone(), Blame::Game, &plan),
        };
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
    if !args.json {
        let against =
            args.opponent.as_ref().map(|it| format!(", against {it}")).unwrap_or_default();
        let title = format!("{} on {}, as a {}{against}", path.display(), args.game, report.mode);
        let replay: &dyn Fn(&Failure) -> String = &|it| args.replay_command(path, report, it);
        let text = summary::evaluation(&title, report, args.replay.is_none().then_some(replay));
        return Ok(terminal::print(&text)?);
    }
    let mut line = json!({ "harness": path.to_string_lossy(), "game": args.game });
    if let Some(opponent) = &args.opponent {
        line["opponent"] = opponent.to_string().into();
    }
    if let (Some(line), serde_json::Value::Object(report)) = (line.as_object_mut(), json!(report)) {
        line.extend(report);
    }
    for (index, failure) in report.failures.iter().enumerate() {
        line["failures"][index]["replay"] = args.replay_command(path, report, failure).into();
    }
    Ok(terminal::print_json(&line)?)
}
