//! `roundpen agent`

mod args;

pub use args::Args;
use roundpen_agent::{Batch, Solver, Summary, TrialSpec, Trials};
use roundpen_arena::{Source, Worker};
use roundpen_hooks::AgentHarness;
use roundpen_model::Model;
use roundpen_report::summary::{self, TaskCheck};
use roundpen_store::{Run, open_model};
use roundpen_task::Task;
use serde_json::{Value, json};

use crate::interrupt::Interruptible;
use crate::{Status, terminal};

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let tasks = args.tasks()?;
    let source = args.harness.as_ref().map(Source::read).transpose()?;
    let (settings, ledger) = (args.model_settings.settings(), args.model_settings.ledger());
    settings.check_shared_by(&args.model)?;
    let model = args.model.as_ref().map(|spec| open_model(spec, &settings, &ledger)).transpose()?;
    let harness = match &source {
        None => AgentHarness::default(),
        Some(source) => {
            let executor = crate::executor(worker, args.limits.stack())?;
            match crate::or_fault(AgentHarness::load(
                executor.compiler(),
                source,
                args.limits.limits(),
            ))? {
                Ok(harness) => harness,
                Err(fault) => {
                    return report(args, &tasks, &Batch { fault: Some(fault), ..Batch::default() });
                }
            }
        }
    };
    let jobs = TrialSpec::all("", &tasks, 1..=args.repeats);
    if args.dry_run {
        return dry_run(args, &tasks, jobs.len(), &harness);
    }

    let owner = args.out.as_ref().map_or("agent".into(), |out| out.to_string_lossy());
    let environments = Interruptible::new(args.trials.engine, &owner, &tasks)?;
    let meaning = meaning(args, &harness, model.as_ref());
    let run = args.out.as_ref().map(|out| Run::start(out, "agent", &meaning)).transpose()?;
    if let Some((run, model)) = run.as_ref().zip(model.as_ref()) {
        run.resume(&[model])?;
    }
    let trials = Trials {
        solver: match &model {
            Some(model) => Solver::Agent(&harness, model),
            None if args.oracle => Solver::Oracle,
            None => Solver::Nop,
        },
        environments: &environments,
        limits: args.trials.limits(),
        parallel: args.trials.parallel.into(),
        run: run.as_ref(),
        skip_broken: true,
    };
    let bar = terminal::progress_bar("trials", jobs.len() as u64);
    let batch = trials.run(&jobs, &|_| bar.inc(1));
    let finished = bar.position();
    bar.finish_and_clear();
    let batch = batch.map_err(|error| {
        let kept =
            if run.is_some() { "; the same command resumes" } else { ", which --out would keep" };
        anyhow::Error::new(error)
            .context(format!("stopped after {finished} of {} trials{kept}", jobs.len()))
    })?;
    report(args, &tasks, &batch)
}

/// What a resumed run must agree on. It may have other tasks and repeats.
fn meaning(args: &Args, harness: &AgentHarness, model: Option<&Model>) -> Value {
    let Some(model) = model else { return json!({ "--oracle": args.oracle, "--nop": args.nop }) };
    let limits = args.trials.limits();
    json!({
        "--model": model.name(),
        "--model-option": args.model_settings.settings().options,
        "--harness": harness.digest(),
        "--max-turns": limits.turns,
        "--agent-timeout": limits.time.map(|time| time.as_secs_f64()),
        "--command-timeout": limits.command_time.as_secs_f64(),
        "--context": limits.context_tokens,
        "limits on the harness": args.limits.words(),
    })
}

fn dry_run(
    args: &Args,
    tasks: &[Task],
    trials: usize,
    harness: &AgentHarness,
) -> anyhow::Result<Status> {
    let calls =
        args.model.as_ref().map_or(0, |_| trials as u64 * u64::from(args.trials.limits().turns));
    if args.json {
        terminal::print_json(&json!({
            "tasks": Vec::from_iter(tasks.iter().map(Task::name)),
            "trials": trials,
            "most_calls": calls,
            "surfaces": harness.surfaces(),
            "middleware": harness.middleware(),
        }))?;
    } else {
        let tasks = tasks.len();
        terminal::print(&format!(
            "Tasks: {tasks}. Trials: {trials}. Model calls: at most {calls}."
        ))?;
    }
    Ok(Status::Held)
}

fn report(args: &Args, tasks: &[Task], batch: &Batch) -> anyhow::Result<Status> {
    let summary = Summary::of(tasks, batch);
    let check = args.oracle.then_some(TaskCheck::Oracle).or(args.nop.then_some(TaskCheck::Nop));
    let text = |it: &Summary| summary::trials(it, batch, check, args.out.as_deref());
    terminal::print_either(args.json, &summary, text)?;
    let scored = summary.trials - summary.unscored;
    let surprising = args.oracle && summary.passed < scored || args.nop && summary.passed > 0;
    Ok(match summary {
        _ if surprising || summary.fault.is_some() => Status::FellShort,
        Summary { errors: 1.., .. } => Status::NotDone,
        _ => Status::Held,
    })
}
