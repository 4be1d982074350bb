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
    let mut selection = args.tasks()?;
    // A dry run needs no engine.
    let environments = match args.dry_run {
        true => selection.settle(frontend).map(|()| None)?,
        false => {
            Some(args.trials.environments(frontend, &args.out.to_string_lossy(), &mut selection)?)
        }
    };
    let (mut config, model) = args.open(frontend, &selection)?;
    let executor = || frontend.executor(args.trials.limits.stack());
    let estimate = summary::evolution_estimate(&config);
    if config.from.is_some() {
        config.check_start(executor()?.compiler())?;
    }
    let Some(environments) = environments else {
        let mut data = selection.beside(config.estimate());
        data["split"] = json!(config.split);
        let rows = config.split.tasks().map(|(task, part)| format!("{task}\t{part}\n"));
        terminal::print_either(args.json, &data, |_| {
            selection.below(String::from_iter(rows) + &estimate)
        })?;
        return Ok(Status::Held);
    };
    terminal::note(&estimate);
    let (executor, bar) = (executor()?, terminal::progress_bar("", 0));
    let outcome = signals::cleaning_up(environments, |environments| {
        let progress = &move |it: Progress<'_>| show(&bar, it);
        args.prepare(&mut selection, environments, progress);
        selection.settle(frontend)?;
        args.select(&mut config, &selection)?;
        anyhow::Ok(evolve(&config, &model, executor.compiler(), environments, progress)?)
    })??;
    let text = |_: &_| selection.below(summary::evolution(&outcome));
    terminal::print_either(args.json, &selection.beside(&outcome), text)?;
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
