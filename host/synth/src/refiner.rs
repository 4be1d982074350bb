//! What the refinements of one search share: the model, the run and their turns at the sandbox.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use roundpen_arena::{Executor, Game, HostError, Interrupt};
use roundpen_model::{Ledger, Model};
use roundpen_play::RunError;
use roundpen_store::Run;

use crate::prompts::Problem;

pub(crate) struct Refiner<'a> {
    pub run: &'a Run,
    pub model: &'a Model,
    pub scope: &'a str,
    pub problem: Problem<'a>,
    /// Set once the search is over, so that no iteration pays for another call.
    pub cancelled: AtomicBool,
    /// Set once the model's server has refused tools.
    pub lacks_tools: AtomicBool,
    /// How many are in flight.
    pub conversations: AtomicU64,
    pub executor: &'a Executor,
    pub game: &'a Game,
    interrupt: Interrupt,
    sandbox: Mutex<()>,
}

pub(crate) enum Refinement {
    Code(String),
    /// Why the reply is of no use.
    Wasted(String),
}

impl<'a> Refiner<'a> {
    pub fn new(
        run: &'a Run,
        model: &'a Model,
        scope: &'a str,
        problem: Problem<'a>,
        executor: &'a Executor,
        game: &'a Game,
    ) -> Self {
        let (cancelled, lacks_tools, conversations, sandbox) = Default::default();
        let interrupt = Interrupt::current();
        Self {
            run,
            model,
            scope,
            problem,
            cancelled,
            lacks_tools,
            conversations,
            executor,
            game,
            interrupt,
            sandbox,
        }
    }

    /// Held while guests play. Each job uses all cores, and two at once could drain the instance pool.
    pub fn lock_sandbox(&self) -> MutexGuard<'_, ()> {
        self.sandbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs guests on a thread with the stack for them, until Ctrl-C or the budget for time.
    pub fn in_sandbox<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, HostError> + Send,
    ) -> Result<T, RunError> {
        let (_lock, outer) = (self.lock_sandbox(), &self.interrupt);
        let interrupt = self.model.ledger().deadline().map_or(outer.clone(), |it| outer.until(it));
        let builder =
            thread::Builder::new().stack_size(self.executor.compiler().sandbox().thread_stack());
        let result = thread::scope(|threads| {
            let spawned = builder.spawn_scoped(threads, || interrupt.scope(work));
            let spawned =
                spawned.map_err(|error| HostError::because("cannot start a thread", error))?;
            spawned.join().unwrap_or_else(|panic| resume_unwind(panic))
        });
        result.map_err(|error| match (outer.check(), interrupt.check()) {
            (Ok(()), Err(_)) => Ledger::spent_on("time").into(),
            _ => error.into(),
        })
    }

    pub fn key(&self, iteration: u32, purpose: &str) -> String {
        format!("{}/{iteration}/{purpose}", self.scope)
    }
}
