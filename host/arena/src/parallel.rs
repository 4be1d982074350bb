//! Spreads jobs that each play a game over threads.

use std::sync::Mutex;

use roundpen_sandbox::{HostError, Interrupt};

use crate::Game;
use crate::game::Code;

/// Does each job once, and returns the results in the jobs' order.
pub(crate) fn in_parallel<T: Send>(
    game: &Game,
    threads: Option<usize>,
    jobs: std::ops::Range<u64>,
    work: impl Fn(u64) -> Result<T, HostError> + Sync,
) -> Result<Vec<T>, HostError> {
    let (sandbox, instances_each) = (game.sandbox(), game.description().players + 1);
    let threads =
        threads.unwrap_or(game.threads()).min(sandbox.capacity() / instances_each as usize);
    let (threads, stack) = (threads.min(jobs.clone().count()), sandbox.thread_stack());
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
    let interrupt = Interrupt::current();
    let take_jobs = || {
        interrupt.scope(|| match game.code() {
            Code::Compiled(_) => take_jobs(),
            Code::Native(native) => native.on_thread(&take_jobs),
        });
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
