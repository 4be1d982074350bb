//! `roundpen agent`

use roundpen_agent::{Batch, BatchError, Summary};
use roundpen_api::{AgentOptions as Args, AgentRun, Frontend, Selection};
use roundpen_report::summary::{self, TaskCheck};
use roundpen_task::Task;
use serde_json::json;

use crate::{Status, signals, terminal};

pub fn run(args: &Args, frontend: &dyn Frontend) -> anyhow::Result<Status> {
    let mut selection = args.tasks()?;
    let owner = args.out.as_ref().map_or("agent".into(), |out| out.to_string_lossy());
    // A dry run needs no engine.
    let environments = match args.dry_run {
        true => selection.settle(frontend).map(|()| None)?,
        false => Some(args.trials.environments(frontend, &owner, &mut selection)?),
    };
    let agent = match args.open(frontend, &selection.tasks)? {
        Ok(agent) => agent,
        Err(fault) => {
            return report(args, &selection, &Batch { fault: Some(fault), ..Batch::default() });
        }
    };
    let Some(environments) = environments else { return dry_run(args, &selection, &agent) };
    let bar = terminal::progress_bar("trials", agent.trials.len() as u64);
    let batch = signals::cleaning_up(environments, |it| agent.run(it, &|| bar.inc(1)))?;
    let stopped = format!("stopped after {} of {} trials", bar.position(), agent.trials.len());
    bar.finish_and_clear();
    let batch = batch.map_err(|error| match args.out {
        _ if !error.is::<BatchError>() => error,
        Some(_) => error.context(stopped + "; the same command resumes"),
        None => error.context(stopped + ", which --out would keep"),
    })?;
    report(args, &selection, &batch)
}

fn dry_run(args: &Args, selection: &Selection, agent: &AgentRun<'_>) -> anyhow::Result<Status> {
    let (tasks, trials, calls) = (&selection.tasks, agent.trials.len(), agent.most_calls());
    let estimate = json!({
        "tasks": Vec::from_iter(tasks.iter().map(Task::name)),
        "trials": trials,
        "most_calls": calls,
        "surfaces": agent.harness.surfaces(),
        "middleware": agent.harness.middleware(),
        "commands": agent.harness.commands(),
    });
    let text = format!("Tasks: {}. Trials: {trials}. Model calls: at most {calls}.", tasks.len());
    terminal::print_either(args.json, &selection.beside(estimate), |_| selection.below(text))?;
    Ok(Status::Held)
}

fn report(args: &Args, selection: &Selection, batch: &Batch) -> anyhow::Result<Status> {
    let summary = Summary::of(selection.tasks.iter().map(Task::name), batch);
    let check = args.oracle.then_some(TaskCheck::Oracle).or(args.nop.then_some(TaskCheck::Nop));
    let text =
        |_: &_| selection.below(summary::trials(&summary, batch, check, args.out.as_deref()));
    terminal::print_either(args.json, &selection.beside(&summary), text)?;
    let scored = summary.trials - summary.unscored;
    let surprising = args.oracle && summary.passed < scored || args.nop && summary.passed > 0;
    Ok(match summary {
        _ if surprising || summary.fault.is_some() => Status::FellShort,
        Summary { errors: 1.., .. } => Status::NotDone,
        _ => Status::Held,
    })
}
