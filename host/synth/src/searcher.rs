//! The search for one game.
//!
//! Model calls wait on threads of their own. Candidates are evaluated here, one at a time and on
//! all cores, so nothing else touches the tree.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::Instant;

use roundpen_arena::{HostError, Report};
use roundpen_model::ModelError;
use roundpen_play::RunError;

use crate::config::iteration_rng;
use crate::evaluator::Evaluator;
use crate::refiner::{Refinement, Refiner};
use crate::tree::Tree;
use crate::{
    Conclusion, Evaluation, FinalTest, Node, Origin, SearchConfig, SearchEnd, SearchProgress,
    Strength, Synthesis,
};

pub(crate) struct Searcher<'a> {
    pub name: &'a str,
    pub config: &'a SearchConfig,
    pub refiner: &'a Refiner<'a>,
    pub evaluator: Evaluator<'a>,
    pub tree: Tree<'a>,
    pub progress: &'a dyn Fn(SearchProgress<'_>),
}

impl Searcher<'_> {
    /// `starts` are the harnesses to try before any call is made. The first is the root.
    pub fn run(
        mut self,
        starts: Vec<(Origin, String)>,
        started: Instant,
    ) -> Result<Synthesis, RunError> {
        let races = self.refiner.problem.method.races;
        let is_outdated =
            |it: &Node| it.scoring != Node::SCORING || races && it.challenge.is_none();
        let root = self.tree.nodes.first().map(|_| self.tree.evaluation(0)).transpose()?;
        let has_other_original = root.is_some_and(|it| !self.evaluator.has_same_original(&it));
        if has_other_original || self.tree.nodes.iter().any(is_outdated) {
            self.score_again()?;
        } else {
            for (number, node) in (0..).zip(&self.tree.nodes) {
                self.evaluator.remember(number, node, &self.tree.evaluation(number)?)?;
            }
        }
        let budget = match self.add_starts(starts).and_then(|()| self.iterate()) {
            Ok(()) => None,
            Err(RunError::Model(ModelError::Spent(which))) => Some(which),
            Err(error) => return Err(error),
        };
        if self.tree.nodes.is_empty() {
            self.add(Origin::Stub, self.refiner.problem.stub())?;
        }
        let harness = self.write_best()?;
        let stop = self.ended().or(budget.as_ref().map(|_| SearchEnd::Budget)).or(self.given_up());
        let (conclusion, test) = self.conclude(stop.expect("only a reason ends the iterations"))?;
        let Strength(baselines) =
            self.refiner.run.get(self.refiner.scope, conclusion.best)?.unwrap_or_default();
        let evaluation = self.tree.evaluation(conclusion.best)?;
        Ok(Synthesis {
            game: self.name.into(),
            harness,
            budget: budget.filter(|_| conclusion.stop == SearchEnd::Budget),
            shortfall: conclusion.shortfall(self.refiner.run, self.refiner.scope, &test)?,
            conclusion,
            origin: self.tree.best().1.origin.clone(),
            score: test.score.unwrap_or_default(),
            test,
            baselines,
            port: evaluation.port,
            usage: self.refiner.run.spent(&format!("{}/", self.refiner.scope))?,
            seconds: started.elapsed().as_secs_f64(),
            evaluation_seconds: self.evaluator.time.as_secs_f64(),
        })
    }

    /// Scores of different versions do not compare, so all are replaced at once.
    fn score_again(&mut self) -> Result<(), RunError> {
        (self.progress)(SearchProgress::Evaluating);
        let mut scored = Vec::<(Node, Evaluation)>::new();
        for (number, old) in (0..).zip(&self.tree.nodes) {
            let parent = self.tree.parent_of(&old.origin).map(|it| &scored[it as usize].1);
            let (node, evaluation) =
                self.evaluator.score(number, old.origin.clone(), old.code.clone(), parent)?;
            scored.push((Node { joined_after: old.joined_after, ..node }, evaluation));
        }
        Ok(self.tree.replace(scored)?)
    }

    fn add_starts(&mut self, starts: Vec<(Origin, String)>) -> Result<(), RunError> {
        for (origin, code) in starts {
            if self.tree.nodes.is_empty()
                || self.ended().is_none() && self.tree.find(&code).is_none()
            {
                self.add(origin, code)?;
            }
        }
        self.write_best().map(drop)
    }

    /// After an error nothing more is begun, but the replies in flight are still used.
    fn iterate(&mut self) -> Result<(), RunError> {
        let (refiner, seed) = (self.refiner, self.config.plan.seed);
        let mut resumed = VecDeque::from(self.tree.open());
        resumed.retain(|&(number, _)| number <= self.config.limits.iterations);
        let (sender, replies) = mpsc::channel();
        let (mut in_flight, mut result) = (0, Ok(()));
        std::thread::scope(|threads| {
            let mut begin = |this: &mut Self| -> Result<bool, RunError> {
                let (number, parent) = match resumed.pop_front() {
                    Some(iteration) => iteration,
                    None if this.given_up().is_some() => return Ok(false),
                    None => {
                        let number = this.tree.begun() + 1;
                        (number, this.tree.begin(&mut iteration_rng(seed, number))?)
                    }
                };
                let (parent, sender) = (this.tree.parent(parent)?, sender.clone());
                let practice = this.evaluator.practice();
                let refine = move || {
                    let refine =
                        || refiner.refine(number, &parent, practice, iteration_rng(!seed, number));
                    // A panic is sent too, since the search would otherwise wait for ever.
                    sender.send((number, catch_unwind(AssertUnwindSafe(refine))))
                };
                let spawned = std::thread::Builder::new().spawn_scoped(threads, refine);
                spawned.map_err(|error| HostError::because("cannot start a thread", error))?;
                Ok(true)
            };
            loop {
                while result.is_ok()
                    && in_flight < self.config.limits.parallel
                    && self.ended().is_none()
                {
                    match begin(self) {
                        Ok(true) => in_flight += 1,
                        Ok(false) => break,
                        Err(error) => result = Err(error),
                    }
                }
                if in_flight == 0 {
                    break;
                }
                (self.progress)(SearchProgress::Asking);
                let (number, refinement) = replies.recv().expect("a sender is held here");
                in_flight -= 1;
                let refinement = refinement.unwrap_or_else(|panic| resume_unwind(panic));
                let taken = refinement.and_then(|it| self.take(number, it));
                result = std::mem::replace(&mut result, Ok(())).and(taken);
                refiner.cancelled.store(self.ended().is_some(), Ordering::Relaxed);
            }
        });
        if self.ended().is_some() { Ok(()) } else { result }
    }

    fn take(&mut self, iteration: u32, refinement: Refinement) -> Result<(), RunError> {
        let origin = Origin::Iteration(iteration);
        let why = match refinement {
            _ if self.ended().is_some() => return Ok(()),
            Refinement::Wasted(why) => why,
            Refinement::Code(code) => match self.tree.find(&code) {
                Some(twin) => format!("the code is that of node {twin}"),
                None => return self.add(origin, code),
            },
        };
        self.tree.waste(iteration, &why)?;
        self.show_progress(&origin, None, Some(&why));
        Ok(())
    }

    fn add(&mut self, origin: Origin, code: String) -> Result<(), RunError> {
        (self.progress)(SearchProgress::Evaluating);
        let _sandbox = self.refiner.lock_sandbox();
        let number = self.tree.nodes.len() as u32;
        let parent = self.tree.parent_of(&origin).map(|it| self.tree.evaluation(it)).transpose()?;
        let (mut node, evaluation) =
            self.evaluator.score(number, origin.clone(), code, parent.as_ref())?;
        let is_start = !matches!(origin, Origin::Iteration(_));
        node.joined_after = Some(self.tree.begun()).filter(|&begun| is_start && begun > 0);
        self.tree.add(node, &evaluation)?;
        if self.tree.best().0 == number {
            self.write_best()?;
        }
        self.show_progress(&origin, self.tree.nodes.last(), evaluation.complaint().as_deref());
        Ok(())
    }

    fn show_progress(&self, origin: &Origin, node: Option<&Node>, complaint: Option<&str>) {
        let (game, best) = (self.name, self.tree.best().1.score);
        let (score, challenge) = (node.map(|it| it.score), node.and_then(|it| it.challenge));
        (self.progress)(SearchProgress::Judged { game, origin, score, best, challenge, complaint });
    }

    fn write_best(&self) -> Result<PathBuf, RunError> {
        let Refiner { run, scope, .. } = self.refiner;
        let file = self.config.harness_file(scope);
        run.keep_edits(&file, |code| self.tree.find(code).is_some())?;
        Ok(run.write_file(&file, &self.tree.best().1.code)?)
    }

    fn ended(&self) -> Option<SearchEnd> {
        self.tree.best().1.ends_search
    }

    fn given_up(&self) -> Option<SearchEnd> {
        let (limits, begun, best) = (self.config.limits, self.tree.begun(), self.tree.best().1);
        let improved_at = match best.origin {
            Origin::Iteration(number) => number,
            _ => best.joined_after.unwrap_or(0),
        };
        if begun >= limits.iterations {
            return Some(SearchEnd::Iterations);
        }
        let patience = self.refiner.problem.method.patience;
        (patience > 0 && begun - improved_at >= patience).then_some(SearchEnd::NoProgress)
    }

    fn conclude(&mut self, stop: SearchEnd) -> Result<(Conclusion, Report), RunError> {
        let (Refiner { run, scope, .. }, (best, node)) = (self.refiner, self.tree.best());
        let test = match run.get(scope, best)? {
            Some(test) => test,
            None => {
                (self.progress)(SearchProgress::Evaluating);
                let (test, baselines) = self.evaluator.test(&node.code)?;
                if !baselines.is_empty() {
                    run.put(scope, best, &Strength(baselines))?;
                }
                FinalTest(test)
            }
        };
        run.put(scope, best, &test)?;
        let conclusion = Conclusion {
            stop,
            held: self.evaluator.holds(node, &self.tree.evaluation(best)?, &test.0),
            best,
            iterations: self.tree.begun() - self.tree.open().len() as u32,
            nodes: self.tree.nodes.len() as u32,
        };
        run.put(scope, 0, &conclusion)?;
        Ok((conclusion, test.0))
    }
}
