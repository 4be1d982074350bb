//! The model's part of an iteration: a conversation with tools, or the paper's critic and refiner.

use std::sync::atomic::Ordering;

use rand::rngs::Xoshiro256PlusPlus;
use roundpen_arena::{FailureKind, FaultKind, HostError, clip};
use roundpen_model::{Conversation, ModelError, Reply, Request};
use roundpen_play::RunError;
use serde_json::json;

use crate::dialogue::Dialogue;
use crate::history::History;
use crate::prompts::{Detail, PromptInput};
use crate::refiner::{Refinement, Refiner};
use crate::tools::{Practice, Workbench};
use crate::tree::Parent;
use crate::{Origin, draft, seeds};

const MAX_CRITIQUE_BYTES: usize = 4000;

impl Refiner<'_> {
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

impl PromptInput<'_> {
    /// Adds what the search has learnt, and what only playing the game again can show.
    fn add_experience(
        &mut self,
        bench: &mut Workbench<'_>,
        history: &History,
    ) -> Result<(), HostError> {
        let failures = (1..).zip(&self.failures);
        let failures = failures.map(|(number, it)| bench.failure(number, self.is_repeated(it)));
        self.experience = json!({
            "failures": failures.collect::<Result<Vec<_>, _>>()?,
            "samples": bench.samples(history.ancestor.as_ref().map(|it| &*it.1))?,
            "node": history.node,
            "ancestor": history.ancestor.as_ref().map(|it| it.0),
            "findings": history.findings,
            "attempts": history.attempts,
        });
        Ok(())
    }
}
