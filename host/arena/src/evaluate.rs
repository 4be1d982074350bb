//! Spreads rollouts over threads.

use std::sync::Mutex;
use std::time::Instant;

use roundpen_sandbox::HostError;

use crate::rollout::Rollout;
use crate::tally::Tally;
use crate::{Game, Harness, Interpreters, Plan, Report};

/// Plays a compiled harness in every seat of a game.
///
/// `progress` is called from several threads with units of work just done, of
/// [`Plan::work`] in all.
pub fn evaluate(
    harness: &Harness,
    game: &Game,
    plan: &Plan,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Report, HostError> {
    plan.validate()?;
    let instances_each = game.description().players as usize + 1;
    let sandbox = &game.compiled().sandbox;
    let threads = plan.threads.unwrap_or(sandbox.cores()).min(sandbox.capacity() / instances_each);

    let started = Instant::now();
    let tallies = in_parallel(threads, sandbox.thread_stack(), plan.rollouts(), |index| {
        Rollout::new(harness, game, plan, progress).run(index)
    })?;
    let seconds = started.elapsed().as_secs_f64();

    // In the rollouts' order, because sums of floats depend on it.
    let mut total = Tally::default();
    tallies.into_iter().for_each(|tally| total.add(tally));
    let interpreters = Interpreters {
        harness: harness.0.program.interpreter.clone(),
        game: game.compiled().program.interpreter.clone(),
    };
    Ok(total.into_report(plan, interpreters, seconds))
}

/// Does each job once, and returns the results in the jobs' order.
fn in_parallel<T: Send>(
    threads: usize,
    stack: usize,
    jobs: std::ops::Range<u64>,
    work: impl Fn(u64) -> Result<T, HostError> + Sync,
) -> Result<Vec<T>, HostError> {
    let threads = threads.min(jobs.clone().count());
    let (jobs, done) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    let next_job = || jobs.lock().expect("no holder panics").next();
    let take_jobs = || {
        while let Some(job) = next_job() {
            let result = work(job);
            if result.is_err() {
                *jobs.lock().expect("no holder panics") = 0..0;
            }
            done.lock().expect("no holder panics").push((job, result));
        }
    };
    std::thread::scope(|scope| {
        let spawn = || std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, take_jobs);
        let first = spawn().map(drop);
        // Where the system allows no more threads, the first does their work.
        (1..threads).for_each(|_| drop(spawn()));
        first.map_err(|error| HostError::because("cannot start a thread", error))
    })?;
    let mut done = done.into_inner().expect("no holder panics");
    done.sort_by_key(|(job, _)| *job);
    done.into_iter().map(|(_, result)| result).collect()
}
