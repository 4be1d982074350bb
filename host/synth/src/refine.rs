//! The model's part of an iteration: the critic's call, then the refiner's.

use std::sync::atomic::{AtomicBool, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{FailureKind, FaultKind, clip};
use roundpen_model::{Conversation, Model, ModelError, Reply, Request};
use roundpen_play::RunError;
use roundpen_store::Run;

use crate::prompts::{Detail, Problem, PromptInput};
use crate::tree::Parent;
use crate::{Origin, draft};

const MAX_CRITIQUE_BYTES: usize = 4000;

/// What the iterations of one search share.
pub(crate) struct Refiner<'a> {
    pub run: &'a Run,
    pub model: &'a Model,
    pub scope: &'a str,
    pub problem: Problem<'a>,
    /// Set once the search is over, so that no iteration pays for its second call.
    pub cancelled: AtomicBool,
}

pub(crate) enum Refinement {
    Code(String),
    /// Why the reply is of no use.
    Wasted(String),
}

impl Refiner<'_> {
    pub fn refine(
        &self,
        iteration: u32,
        parent: &Parent,
        mut rng: Xoshiro256PlusPlus,
    ) -> Result<Refinement, RunError> {
        let mut input = PromptInput::new(&self.problem, parent, &mut rng);
        let Parent { node, evaluation, .. } = parent;
        // A compiler's message needs no critic, and a stub has not played.
        let compile_error = FailureKind::Fault(FaultKind::CompileError);
        let has_played =
            node.origin != Origin::Stub && evaluation.failures().all(|it| it.kind != compile_error);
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
        if self.cancelled.load(Ordering::Relaxed) {
            return Ok(Refinement::Wasted("the search is over".into()));
        }
        let reply = match self.ask(iteration, "refiner", &input) {
            // An overlong candidate is passed over. As an error, it would stop every resume.
            Err(RunError::Model(ModelError::TooLong(_)))
                if matches!(node.origin, Origin::Iteration(_)) =>
            {
                return Ok(Refinement::Wasted("the prompt was too long for the model".into()));
            }
            reply => reply?,
        };
        let config = self.problem.config;
        let target = draft::target(
            &node.code,
            node.origin == Origin::Stub,
            config.language,
            config.plan.mode,
        );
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
        let key = format!("{}/{iteration}/{purpose}", self.scope);
        let request = |detail| Request::new(&key, purpose, input.prompt(purpose, detail));
        let openings = [Detail::Full, Detail::Short].into_iter().map(request);
        Conversation::new(self.model, Some(self.run)).ask(openings)
    }
}
