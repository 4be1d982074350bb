//! Spreads jobs over threads.

use std::sync::Mutex;
use std::thread::Builder;

use roundpen_sandbox::{HostError, Interrupt};

use crate::Game;
use crate::game::Code;

/// [`try_spread`] for jobs that each play a game.
pub(crate) fn in_parallel<T: Send>(
    game: &Game,
    threads: Option<usize>,
    jobs: std::ops::Range<u64>,
    work: impl Fn(u64) -> Result<T, HostError> + Sync,
) -> Result<Vec<T>, HostError> {
    let (sandbox, instances_each) = (game.sandbox(), game.description().players + 1);
    let threads =
        threads.unwrap_or(game.threads()).min(sandbox.capacity() / instances_each as usize);
    let threads = Threads {
        count: threads.min(jobs.clone().count()),
        stack: Some(sandbox.thread_stack()),
        around: &|take_jobs| match game.code() {
            Code::Compiled(_) => take_jobs(),
            Code::Native(native) => native.on_thread(take_jobs),
        },
    };
    spread_over(&threads, jobs, work, Result::is_err).into_iter().collect()
}

/// Does each job once, and returns the results in the jobs' order, or the first error.
pub fn try_spread<J: Sync, T: Send, E: Send>(
    jobs: &[J],
    threads: usize,
    work: impl Fn(&J) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    spread(jobs.iter(), threads.min(jobs.len()), None, work, Result::is_err).into_iter().collect()
}

/// The results of the first jobs, in their order.
///
/// After a result that `is_last` nothing more starts, but what is under way finishes.
pub fn spread<J, T: Send>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    stack: Option<usize>,
    work: impl Fn(J) -> T + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let threads = Threads { count: threads, stack, around: &|take_jobs| take_jobs() };
    spread_over(&threads, jobs, work, is_last)
}

type Routine<'a> = &'a (dyn Fn() + Sync);

struct Threads<'a> {
    count: usize,
    stack: Option<usize>,
    /// Runs all of one thread's work.
    around: &'a (dyn Fn(Routine<'_>) + Sync),
}

fn spread_over<J, T: Send>(
    threads: &Threads<'_>,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> T + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let (jobs, done) = (Mutex::new(Some(jobs.enumerate())), Mutex::new(Vec::new()));
    let jobs = || jobs.lock().expect("no holder panics");
    let next_job = || jobs().as_mut()?.next();
    let take_jobs = || {
        while let Some((place, job)) = next_job() {
            let result = work(job);
            if is_last(&result) {
                *jobs() = None;
            }
            done.lock().expect("no holder panics").push((place, result));
        }
    };
    let interrupt = Interrupt::current();
    let take_jobs = || interrupt.scope(|| (threads.around)(&take_jobs));
    std::thread::scope(|scope| {
        let builder = || threads.stack.into_iter().fold(Builder::new(), Builder::stack_size);
        // Where the system allows fewer threads, those that it does allow do all the work.
        if (0..threads.count).flat_map(|_| builder().spawn_scoped(scope, take_jobs)).count() == 0 {
            take_jobs();
        }
    });
    let mut done = done.into_inner().expect("no holder panics");
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}
