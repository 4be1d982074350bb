//! `roundpen synth`

mod args;
mod live;

use std::cell::RefCell;

pub use args::Args;
use roundpen_arena::Worker;
use roundpen_model::ModelError;
use roundpen_play::{PlayContext, RunError};
use roundpen_report::summary;
use roundpen_store::open_model;
use roundpen_synth::{Progress, SearchConfig, Stop, Synthesis, synthesize};

use crate::{RESUMES, Status, terminal};

pub fn run(args: &Args, worker: Worker) -> anyhow::Result<Status> {
    let job = args.job()?;
    job.validate()?;
    let executor = crate::executor(worker, args.limits.stack())?;
    if args.dry_run {
        job.open_games(&executor)?;
        return estimate(args, &job);
    }
    let (settings, ledger) = (args.models.settings(), args.models.ledger());
    let model = open_model(&args.model, &settings, &ledger)?;
    let context = PlayContext::new(&executor, settings, ledger, job.plan.limits);

    let live = live::Live::new(model.ledger());
    // A reader that has left is no reason to stop a search that is being paid for.
    let printed = RefCell::new(Ok(()));
    let results = synthesize(&context, &model, &job, &|progress| match progress {
        Progress::Done(result) => *printed.borrow_mut() = live.around(|| print(args, &job, result)),
        _ => live.show(progress),
    });
    drop(live);
    let results = results.map_err(|error| match error {
        RunError::Model(ModelError::Spent(_)) => anyhow::anyhow!(
            "{error}, before the search had a result.\n\
             Nothing is lost: the run resumes with a larger budget."
        ),
        RunError::Model(ModelError::Outage(_)) => {
            anyhow::anyhow!("{error}\n{RESUMES}")
        }
        _ => error.into(),
    })?;
    printed.into_inner()?;
    if !args.json && results.len() > 1 {
        terminal::print(&summary::sweep(&job, &results))?;
    }

    let mut fell_short = results.iter().map(|it| &it.conclusion).filter(|it| !it.held);
    Ok(if fell_short.clone().any(|it| it.stop != Stop::GameBroken) {
        Status::FellShort
    } else {
        fell_short.next().map_or(Status::Held, |_| Status::NotDone)
    })
}

fn print(args: &Args, job: &SearchConfig, result: &Synthesis) -> anyhow::Result<()> {
    match args.json {
        true => Ok(terminal::print_json(result)?),
        false => Ok(terminal::print(&summary::search(job, result))?),
    }
}

fn estimate(args: &Args, job: &SearchConfig) -> anyhow::Result<Status> {
    let estimate = job.estimate();
    if args.json {
        terminal::print_json(&estimate)?;
    } else {
        let (usual, most) = (estimate.calls, estimate.most_calls);
        let opponent = job.opponent.as_ref().and_then(|opponent| opponent.model());
        terminal::print(&format!(
            "About {usual} model calls if the search goes as in the paper, and at most {most}.{}",
            if opponent.is_some() { " The opponent adds one for each new position." } else { "" }
        ))?;
    }
    Ok(Status::Held)
}
