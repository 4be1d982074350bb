//! `roundpen evolve`

use indicatif::ProgressBar;
use roundpen_api::{EvolveOptions, Frontend};
use roundpen_evolve::{EvolveError, Progress, evolve};
use roundpen_report::summary;
use roundpen_report::words::{counted, indented};
use serde_json::json;

use crate::{RESUMES, Status, signals, terminal};

pub fn run(args: &EvolveOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    attempt(args, frontend).or_else(|error| match error.downcast_ref() {
        Some(EvolveError::Start(fault)) => {
            terminal::print_either(args.json, &json!({ "fault": fault }), |_| error.to_string())?;
            Ok(Status::FellShort)
        }
        Some(EvolveError::Work(cause)) if cause.is_transient() => {
            Err(anyhow::anyhow!("{error}\n{RESUMES}"))
        }
        _ => Err(error),
    })
}

fn attempt(args: &EvolveOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let (config, model) = args.open(frontend)?;
    let executor = || frontend.executor(args.trials.limits.stack());
    let estimate = summary::evolution_estimate(&config);
    if args.dry_run {
        if config.from.is_some() {
            config.check_start(executor()?.compiler())?;
        }
        let mut data = json!(config.estimate());
        data["split"] = json!(config.split);
        let rows = config.split.tasks().map(|(task, part)| format!("{task}\t{part}\n"));
        terminal::print_either(args.json, &data, |_| String::from_iter(rows) + &estimate)?;
        return Ok(Status::Held);
    }
    terminal::note(&estimate);
    let (executor, owner) = (executor()?, config.out.to_string_lossy());
    let environments = args.trials.environments(frontend, &owner, &config.tasks)?;
    let bar = terminal::progress_bar("", 0);
    let outcome = signals::cleaning_up(environments, |environments| {
        evolve(&config, &model, executor.compiler(), environments, &move |it| show(&bar, it))
    })??;
    terminal::print_either(args.json, &outcome, summary::evolution)?;
    Ok(if outcome.held() { Status::Held } else { Status::FellShort })
}

fn show(bar: &ProgressBar, progress: Progress<'_>) {
    match progress {
        Progress::Began { what, count, unit } => {
            terminal::note(&format!("{what}: {}", counted(count as u64, unit)));
            bar.reset();
            bar.set_length(count as u64);
        }
        Progress::Advanced => bar.inc(1),
        Progress::Decided(candidate) => {
            terminal::note(&format!("  {}", indented(&summary::decision(candidate), 15)))
        }
    }
}
