//! `roundpen evolve`

mod args;

pub use args::Args;
use roundpen_arena::Worker;
use roundpen_evolve::{EvolveConfig, EvolveError, Outcome, Progress, evolve};
use roundpen_model::Model;
use roundpen_report::summary;
use roundpen_report::words::{counted, indented};
use roundpen_store::open_model;
use serde_json::json;

use crate::interrupt::Interruptible;
use crate::{RESUMES, Status, terminal};

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    attempt(args, worker).or_else(|error| match error.downcast_ref() {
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

fn attempt(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let plan = args.plan()?;
    plan.validate()?;
    args.models.settings().check_shared_by([&args.model])?;
    let model = open_model(&args.model, &args.models.settings(), &args.models.ledger())?;
    if args.dry_run {
        return dry_run(args, &plan, worker);
    }
    terminal::note(&summary::evolution_estimate(&plan));
    let outcome = with_progress(args, &plan, &model, worker)?;
    terminal::print_either(args.json, &outcome, summary::evolution)?;
    Ok(if outcome.held() { Status::Held } else { Status::FellShort })
}

fn with_progress(
    args: &Args,
    plan: &EvolveConfig,
    model: &Model,
    worker: Worker,
) -> anyhow::Result<Outcome> {
    let executor = crate::executor(worker, args.limits.stack())?;
    let environments =
        Interruptible::new(args.trials.engine, &plan.out.to_string_lossy(), &plan.tasks)?;
    let bar = terminal::progress_bar("", 0);
    let outcome =
        evolve(plan, model, executor.compiler(), &environments, &|progress| match progress {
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
    Ok(outcome?)
}

fn dry_run(args: &Args, plan: &EvolveConfig, worker: Worker) -> anyhow::Result<Status> {
    if plan.from.is_some() {
        plan.check_start(crate::executor(worker, args.limits.stack())?.compiler())?;
    }
    if args.json {
        let mut estimate = json!(plan.estimate());
        estimate["split"] = json!(plan.split);
        terminal::print_json(&estimate)?;
    } else {
        let rows = plan.split.tasks().map(|(task, part)| format!("{task}\t{part}\n"));
        terminal::print(&(rows.collect::<String>() + &summary::evolution_estimate(plan)))?;
    }
    Ok(Status::Held)
}
