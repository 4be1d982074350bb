//! `roundpen play`

mod args;
mod console;

use std::fmt::Write;
use std::sync::Arc;

pub use args::Args;
pub use console::Terminal;
use indicatif::{ProgressBar, ProgressState};
use roundpen_arena::Worker;
use roundpen_model::Ledger;
use roundpen_play::{Matchup, Overall, PlayContext, PlayerSpec, RunError, Tournament, forecast};
use roundpen_report::{summary, words};
use serde_json::json;

use crate::{Status, terminal};

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let executor = crate::executor(worker, args.limits.stack())?;
    let context = PlayContext {
        retries: args.move_retries,
        console: Some(Arc::new(Terminal)),
        ..PlayContext::new(
            &executor,
            args.model.settings(),
            args.model.ledger(),
            args.limits.limits(),
        )
    };
    let status = if args.dry_run { dry_run(args, &context) } else { play(args, &context) };
    status.or_else(|error| match error.downcast_ref() {
        Some(RunError::Unfit(..)) => {
            terminal::note(&format!("error: {error}"));
            Ok(Status::FellShort)
        }
        _ => Err(error),
    })
}

fn dry_run(args: &Args, context: &PlayContext<'_>) -> anyhow::Result<Status> {
    let forecasts = forecast(context, &args.games(), &args.player, args.series())?;
    if args.json {
        forecasts.iter().try_for_each(terminal::print_json)?;
    } else {
        terminal::print(&summary::forecasts(&forecasts))?;
    }
    Ok(Status::Held)
}

fn play(args: &Args, context: &PlayContext<'_>) -> anyhow::Result<Status> {
    let mut tournament = Tournament::open(context, &args.games(), &args.player, args.series())?;
    if let Some(folder) = &args.out {
        tournament.record_in(folder, args.run_settings())?;
    }
    let (mut results, mut stop, mut fell_short) = (Vec::new(), None, false);
    for contest in &tournament.matchups {
        let bar = progress_bar(args, contest, &context.ledger);
        let played = contest.play(args.details, &|| bar.inc(1));
        bar.finish_and_clear();
        let result;
        (result, stop) = played?;
        if args.json {
            terminal::print_json(&result)?;
        } else if result.matches > 0 {
            terminal::print(&summary::matches(&result))?;
        }
        fell_short |= contest.harness_fell_short(&result);
        results.push(result);
        if stop.is_some() {
            break;
        }
    }
    if tournament.matchups.len() > 1 {
        let overall = Overall::of(&results);
        if args.json {
            terminal::print_json(&json!({ "overall": overall }))?;
        } else if results.iter().any(|result| result.matches > 0) {
            terminal::print(&summary::tournament(&results))?;
        }
    }
    match stop.filter(|cause| !matches!(cause, RunError::PersonLeft)) {
        None if fell_short => Ok(Status::FellShort),
        None if results.iter().all(|it| it.void == 0) => Ok(Status::Held),
        None => Ok(Status::NotDone),
        Some(cause) => {
            let advice = match args.out {
                Some(_) => "The run keeps its matches and calls, and resumes with the same --out.",
                None => "With --out, matches and calls are kept, and can be resumed.",
            };
            anyhow::bail!(
                "{cause}\nStopped after {}. {advice}",
                words::spent(&context.ledger.spent())
            )
        }
    }
}

fn progress_bar(args: &Args, contest: &Matchup, ledger: &Ledger) -> ProgressBar {
    if args.player.contains(&PlayerSpec::Human) {
        return ProgressBar::hidden();
    }
    let bar = terminal::progress_bar(contest.game.name(), contest.schedule.total.into());
    if args.player.iter().any(|player| player.model().is_some()) {
        let ledger = ledger.clone();
        let spent = move |_: &ProgressState, text: &mut dyn Write| {
            // Writing to a string cannot fail.
            let _ = text.write_str(&words::spent(&ledger.spent()));
        };
        let template = "{msg} {wide_bar} {human_pos}/{human_len} matches, {spent}, {elapsed}";
        let style = bar.style().with_key("spent", spent).template(template);
        bar.set_style(style.expect("the template is valid"));
    }
    bar
}
