//! Spreads jobs over threads.

use std::iter::Enumerate;
use std::sync::Mutex;
use std::thread::Builder;

use roundpen_sandbox::Interrupt;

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
    spread_within(&|take_jobs| take_jobs(), jobs, threads, stack, work, is_last)
}

/// As [`spread`], with each thread's whole work done inside a call of `scope`.
pub fn spread_within<J, T: Send>(
    scope: &(dyn Fn(&(dyn Fn() + Sync)) + Sync),
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    stack: Option<usize>,
    work: impl Fn(J) -> T + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Vec<T> {
    let queue = Queue::new(jobs);
    on_threads(threads, stack, || scope(&|| queue.work_off(&work, &is_last)));
    queue.into_results().collect()
}

fn on_threads(count: usize, stack: Option<usize>, work: impl Fn() + Sync) {
    let interrupt = Interrupt::current();
    let work = || interrupt.scope(&work);
    std::thread::scope(|scope| {
        let builder = || stack.into_iter().fold(Builder::new(), Builder::stack_size);
        // Where the system allows fewer threads, those that it does allow do all the work.
        if (0..count).flat_map(|_| builder().spawn_scoped(scope, work)).count() == 0 {
            work();
        }
    });
}

struct Queue<Jobs, T> {
    /// None once nothing more may start.
    waiting: Mutex<Option<Enumerate<Jobs>>>,
    done: Mutex<Vec<(usize, T)>>,
}

impl<Jobs: Iterator, T> Queue<Jobs, T> {
    fn new(jobs: Jobs) -> Self {
        Self { waiting: Mutex::new(Some(jobs.enumerate())), done: Mutex::default() }
    }

    fn work_off(&self, work: impl Fn(Jobs::Item) -> T, is_last: impl Fn(&T) -> bool) {
        let waiting = || self.waiting.lock().expect("no holder panics");
        let next_job = || waiting().as_mut()?.next();
        while let Some((place, job)) = next_job() {
            let result = work(job);
            if is_last(&result) {
                *waiting() = None;
            }
            self.done.lock().expect("no holder panics").push((place, result));
        }
    }

    fn into_results(self) -> impl Iterator<Item = T> {
        let mut done = self.done.into_inner().expect("no holder panics");
        done.sort_by_key(|(place, _)| *place);
        done.into_iter().map(|(_, result)| result)
    }
}
