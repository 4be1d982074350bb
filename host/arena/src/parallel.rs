//! Plays a game on several threads.

use roundpen_runtime::pool::spread_within;
use roundpen_sandbox::HostError;

use crate::Game;
use crate::game::Code;

/// Does each job once, and returns the results in the jobs' order, or the first error.
pub fn in_parallel<T: Send>(
    game: &Game,
    threads: Option<usize>,
    jobs: std::ops::Range<u64>,
    work: impl Fn(u64) -> Result<T, HostError> + Sync,
) -> Result<Vec<T>, HostError> {
    let (sandbox, instances_each) = (game.sandbox(), game.description().players + 1);
    let threads =
        threads.unwrap_or(game.threads()).min(sandbox.capacity() / instances_each as usize);
    let (threads, stack) = (threads.min(jobs.clone().count()), Some(sandbox.thread_stack()));
    let scope = |take_jobs: &(dyn Fn() + Sync)| match game.code() {
        Code::Compiled(_) => take_jobs(),
        Code::Native(native) => native.on_thread(take_jobs),
    };
    spread_within(&scope, jobs, threads, stack, work, Result::is_err).into_iter().collect()
}

impl Game {
    /// Does one job on a thread that can play this game.
    pub fn on_thread<T: Send>(
        &self,
        work: impl Fn() -> Result<T, HostError> + Sync,
    ) -> Result<T, HostError> {
        Ok(in_parallel(self, Some(1), 0..1, |_| work())?.remove(0))
    }
}
