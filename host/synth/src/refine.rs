//! The model's part of an iteration: a conversation with tools, or the paper's critic and refiner.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{Executor, FailureKind, FaultKind, Game, HostError, Interrupt, clip};
use roundpen_model::{Conversation, Ledger, Model, ModelError, Reply, Request};
use roundpen_play::RunError;
use roundpen_store::Run;

use crate::dialogue::Dialogue;
use crate::history::History;
use crate::prompts::{Detail, Problem, PromptInput};
use crate::tools::{Practice, Workbench};
use crate::tree::Parent;
use crate::{Origin, draft, seeds};

const MAX_CRITIQUE_BYTES: usize = 4000;

/// What the iterations of one search share.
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
    executor: &'a Executor,
    game: &'a Game,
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

    pub fn refine(
        &self,
        iteration: u32,
        parent: &Parent,
        practice: Practice,
        mut rng: Xoshiro256PlusPlus,
    ) -> Result<Refinement, RunError> {
        let input = PromptInput::new(&self.problem, parent, &mut rng);
        let refinement = if self.problem.method.converses {
            self.conversations.fetch_add(1, Ordering::Relaxed);
            let refinement = self.converse(iteration, parent, practice, input);
            self.conversations.fetch_sub(1, Ordering::Relaxed);
            refinement
        } else {
            self.criticize_and_refine(iteration, parent, input)
        };
        match refinement {
            // An overlong candidate is passed over. As an error, it would stop every resume.
            Err(RunError::Model(ModelError::TooLong(_)))
                if matches!(parent.node.origin, Origin::Iteration(_)) =>
            {
                Ok(Refinement::Wasted("the prompt was too long for the model".into()))
            }
            refinement => refinement,
        }
    }

    fn converse(
        &self,
        iteration: u32,
        parent: &Parent,
        mut practice: Practice,
        mut input: PromptInput<'_>,
    ) -> Result<Refinement, RunError> {
        practice.plan.seed = seeds::practice(self.problem.config.plan.seed, iteration);
        let history = History::read(self.run, self.scope, iteration, &parent.node)?;
        let failures = input.failures.iter().copied().cloned().collect();
        let mut bench =
            Workbench::new(self.executor, self.game, self.problem, practice, parent, failures);
        self.in_sandbox(|| input.add_experience(&mut bench, &history))?;
        Dialogue::new(self, bench, iteration, &history).run(&input)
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

    fn criticize_and_refine(
        &self,
        iteration: u32,
        Parent { node, evaluation, .. }: &Parent,
        mut input: PromptInput<'_>,
    ) -> Result<Refinement, RunError> {
        // A compiler's message needs no critic, and a stub has not played.
        let compile_error = FailureKind::Fault(FaultKind::CompileError);
        let is_stub = node.origin == Origin::Stub;
        let has_played = !is_stub && evaluation.failures().all(|it| it.kind != compile_error);
        if has_played && input.has_evidence() {
            let reply = match self.ask(iteration, "critic", &input) {
                // The refiner can do without a critique. A replay that lacks the critic's reply
                // may have the refiner's, and a budget that is really spent stops that call too.
                Err(RunError::Model(ModelError::TooLong(_) | ModelError::Spent(_))) => None,
                reply => Some(reply?),
            };
            let critique = reply.and_then(|reply| reply.answer().ok());
            input.critique = critique.map(|it| clip(&it.text, MAX_CRITIQUE_BYTES).into());
        }
        let (reply, config) = (self.ask(iteration, "refiner", &input)?, self.problem.config);
        let target = draft::target(&node.code, is_stub, config.language, config.plan.mode);
        let answer = reply.answer().map_err(|why| why.to_string());
        let code = answer.and_then(|it| target.apply(&it).map_err(|why| why.to_string()));
        Ok(code.map_or_else(Refinement::Wasted, Refinement::Code))
    }

    fn ask(
        &self,
        iteration: u32,
        purpose: &str,
        input: &PromptInput<'_>,
    ) -> Result<Reply, RunError> {
        let key = self.key(iteration, purpose);
        let request = |detail| Request::new(&key, purpose, input.prompt(purpose, detail));
        let openings = [Detail::Full, Detail::Short].into_iter().map(request);
        Conversation::new(self.model, Some(self.run)).ask(openings)
    }
}
