//! `roundpen agent`

use roundpen_agent::{Batch, BatchError, Summary};
use roundpen_api::{AgentOptions as Args, AgentRun, Frontend};
use roundpen_report::summary::{self, TaskCheck};
use roundpen_task::Task;
use serde_json::json;

use crate::{Status, signals, terminal};

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let tasks = args.tasks()?;
    let agent = match args.open(frontend, &tasks)? {
        Ok(agent) if args.dry_run => return dry_run(args, &tasks, &agent),
        Ok(agent) => agent,
        Err(fault) => {
            return report(args, &tasks, &Batch { fault: Some(fault), ..Batch::default() });
        }
    };
    let owner = args.out.as_ref().map_or("agent".into(), |out| out.to_string_lossy());
    let environments = args.trials.environments(frontend, &owner, &tasks)?;
    let bar = terminal::progress_bar("trials", agent.trials.len() as u64);
    let batch = signals::cleaning_up(environments, |it| agent.run(it, &|| bar.inc(1)))?;
    let stopped = format!("stopped after {} of {} trials", bar.position(), agent.trials.len());
    bar.finish_and_clear();
    let batch = batch.map_err(|error| match args.out {
        _ if !error.is::<BatchError>() => error,
        Some(_) => error.context(stopped + "; the same command resumes"),
        None => error.context(stopped + ", which --out would keep"),
    })?;
    report(args, &tasks, &batch)
}

fn dry_run(args: &Args, tasks: &[Task], agent: &AgentRun<'_>) -> anyhow::Result<Status> {
    let (trials, calls) = (agent.trials.len(), agent.most_calls());
    let estimate = json!({
        "tasks": Vec::from_iter(tasks.iter().map(Task::name)),
        "trials": trials,
        "most_calls": calls,
        "surfaces": agent.harness.surfaces(),
        "middleware": agent.harness.middleware(),
    });
    let text = format!("Tasks: {}. Trials: {trials}. Model calls: at most {calls}.", tasks.len());
    terminal::print_either(args.json, &estimate, |_| text)?;
    Ok(Status::Held)
}

fn report(args: &Args, tasks: &[Task], batch: &Batch) -> anyhow::Result<Status> {
    let summary = Summary::of(tasks.iter().map(Task::name), batch);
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
