//! `roundpen evolve`

use roundpen_api::{EvolveOptions, Frontend};
use roundpen_evolve::{EvolveConfig, EvolveError, Progress, evolve};
use roundpen_report::summary;
use roundpen_report::words::{counted, indented};
use serde_json::json;

use crate::interrupt::Interruptible;
use crate::{RESUMES, Status, terminal};

pub fn run(args: &EvolveOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    attempt(args, frontend).or_else(|error| match error.downcast_ref() {
        Some(EvolveError::Start(fault)) => {
            terminal::print_either(args.json, &json!({ "fault": fault }), |_| error.to_string())?;
            Ok(Status::FellShort)
        }
        Some(EvolveError::Work(cause)) if cause.may_pass() => {
            Err(anyhow::anyhow!("{error}\n{RESUMES}"))
        }
        _ => Err(error),
    })
}

fn attempt(args: &EvolveOptions, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let (config, model) = args.open(frontend)?;
    if args.dry_run {
        return dry_run(args, &config, frontend);
    }
    terminal::note(&summary::evolution_estimate(&config));
    let executor = frontend.executor(args.trials.limits.stack())?;
    let owner = config.out.to_string_lossy();
    let environments =
        Interruptible::new(args.trials.environments(frontend, &owner, &config.tasks)?)?;
    let bar = terminal::progress_bar("", 0);
    let outcome =
        evolve(&config, &model, executor.compiler(), &environments, &|progress| match progress {
            Progress::Began { what, count, unit } => {
                terminal::note(&format!("{what}: {}", counted(count as u64, unit)));
                bar.reset();
                bar.set_length(count as u64);
            }
            Progress::Advanced => bar.inc(1),
            Progress::Decided(candidate) => {
                terminal::note(&format!("  {}", indented(&summary::decision(candidate), 15)))
            }
        });
    bar.finish_and_clear();
    let outcome = outcome?;
    terminal::print_either(args.json, &outcome, summary::evolution)?;
    Ok(if outcome.held() { Status::Held } else { Status::FellShort })
}

fn dry_run(
    args: &EvolveOptions,
    config: &EvolveConfig,
    frontend: &dyn Frontend,
) -> anyhow::Result<Status> {
    if config.from.is_some() {
        config.check_start(frontend.executor(args.trials.limits.stack())?.compiler())?;
    }
    if args.json {
        let mut estimate = json!(config.estimate());
        estimate["split"] = json!(config.split);
        terminal::print_json(&estimate)?;
    } else {
        let rows = config.split.tasks().map(|(task, part)| format!("{task}\t{part}\n"));
        terminal::print(&(rows.collect::<String>() + &summary::evolution_estimate(config)))?;
    }
    Ok(Status::Held)
}
