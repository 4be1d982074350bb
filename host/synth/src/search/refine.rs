//! The model's part of an iteration: the critic's call, then the refiner's.

use std::sync::atomic::{AtomicBool, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{FailureKind, FaultKind, clip};
use roundpen_model::{Conversation, Model, ModelError, Reply, Request};
use roundpen_play::RunError;
use roundpen_store::Run;

use super::prompts::{Brief, Case, Room};
use super::tree::Parent;
use super::{Origin, draft};

const MAX_CRITIQUE_BYTES: usize = 4000;

/// What the iterations of one search share.
pub(super) struct Refiner<'a> {
    pub run: &'a Run,
    pub model: &'a Model,
    pub scope: &'a str,
    pub brief: Brief<'a>,
    /// Set once the search is over, so that no iteration pays for its second call.
    pub called_off: AtomicBool,
}

pub(super) enum Refinement {
    Code(String),
    /// Why the reply is of no use.
    Wasted(String),
}

impl Refiner<'_> {
    pub fn refine(
        &self,
        iteration: u32,
        parent: &Parent,
        mut dice: Xoshiro256PlusPlus,
    ) -> Result<Refinement, RunError> {
        let mut case = Case::new(&self.brief, parent, &mut dice);
        let Parent { node, evaluation, .. } = parent;
        // A compiler's message needs no critic, and a stub has not played.
        let compile_error = FailureKind::Fault(FaultKind::CompileError);
        let has_played =
            node.origin != Origin::Stub && evaluation.failures().all(|it| it.kind != compile_error);
        if has_played && case.has_evidence() {
            let reply = match self.ask(iteration, "critic", &case) {
                // The refiner can do without a critique. A replay that lacks the critic's reply
                // may have the refiner's, and a budget that is really spent stops that call too.
                Err(RunError::Model(ModelError::TooLong(_) | ModelError::Spent(_))) => None,
                reply => Some(reply?),
            };
            let critique = reply.and_then(|reply| reply.answer().ok());
            case.critique = critique.map(|it| clip(&it.text, MAX_CRITIQUE_BYTES).into());
        }
        if self.called_off.load(Ordering::Relaxed) {
            return Ok(Refinement::Wasted("the search is over".into()));
        }
        let reply = match self.ask(iteration, "refiner", &case) {
            // An overlong candidate is passed over. As an error, it would stop every resume.
            Err(RunError::Model(ModelError::TooLong(_)))
                if matches!(node.origin, Origin::Iteration(_)) =>
            {
                return Ok(Refinement::Wasted("the prompt was too long for the model".into()));
            }
            reply => reply?,
        };
        let job = self.brief.job;
        let target =
            draft::target(&node.code, node.origin == Origin::Stub, job.language, job.plan.mode);
        let answer = reply.answer().map_err(|why| why.to_string());
        let code = answer.and_then(|it| target.apply(&it).map_err(|why| why.to_string()));
        Ok(code.map_or_else(Refinement::Wasted, Refinement::Code))
    }

    fn ask(&self, iteration: u32, purpose: &str, case: &Case<'_>) -> Result<Reply, RunError> {
        let key = format!("{}/{iteration}/{purpose}", self.scope);
        let request = |room| Request::new(&key, purpose, case.prompt(purpose, room));
        let openings = [Room::Ample, Room::Tight].into_iter().map(request);
        Conversation::new(self.model, Some(self.run)).ask(openings)
    }
}
