//! The model's part of an iteration: the critic's call, then the refiner's.

use std::sync::atomic::{AtomicBool, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{FailureKind, FaultKind, clip};
use roundpen_model::{Model, ModelError, Reply, Request};
use roundpen_store::Run;

use super::prompts::{Brief, Case, Room};
use super::{Evaluation, Node, Origin, draft};
use crate::SynthError;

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
    CalledOff,
}

impl Refiner<'_> {
    pub fn refine(
        &self,
        iteration: u32,
        parent: &Node,
        evaluation: &Evaluation,
        mut dice: Xoshiro256PlusPlus,
    ) -> Result<Refinement, SynthError> {
        let mut case = Case::new(&self.brief, parent, evaluation, &mut dice);
        // A diagnostic needs no reading, and a stub has made no attempt.
        let compile_error = FailureKind::Fault(FaultKind::CompileError);
        let has_played = parent.origin != Origin::Stub
            && evaluation.failures().all(|it| it.kind != compile_error);
        if has_played && case.has_evidence() {
            let critique = self.ask(iteration, "critic", &case)?.answer();
            case.critique = critique.ok().map(|it| clip(&it.text, MAX_CRITIQUE_BYTES).into());
        }
        if self.called_off.load(Ordering::Relaxed) {
            return Ok(Refinement::CalledOff);
        }
        let reply = self.ask(iteration, "refiner", &case)?;
        let base = (parent.origin != Origin::Stub).then_some(parent.code.as_str());
        let job = self.brief.job;
        Ok(draft::read(&reply, base, job.language, job.plan.mode)
            .map_or_else(Refinement::Wasted, Refinement::Code))
    }

    fn ask(&self, iteration: u32, purpose: &str, case: &Case<'_>) -> Result<Reply, SynthError> {
        let ask = |room| {
            let key = format!("{}/{iteration}/{purpose}", self.scope);
            self.run.ask(self.model, &Request::new(key, purpose, case.prompt(purpose, room)))
        };
        match ask(Room::Ample) {
            Err(SynthError::Model(ModelError::TooLong(_))) => ask(Room::Tight),
            other => other,
        }
    }
}
