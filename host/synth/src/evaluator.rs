//! Evaluates a candidate, and says what it is worth to the search.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use roundpen_arena::{
    Blame, CONFIRM_FUEL, Concurrency, Executor, FUEL_PER_SECOND, Failure, FailureKind, Fault, Game,
    Harness, HostError, Interrupt, Mode, Openings, Plan, Report, catch_fault, evaluate,
    repeats_itself, retry,
};
use roundpen_model::Ledger;
use roundpen_play::RunError;

use crate::config::{Method, iteration_rng};
use crate::evidence::{reasons, subsample};
use crate::league::{League, Named};
use crate::port::{Candidate, Original, PortCheck};
use crate::prompts::Problem;
use crate::sample_episode::EpisodePicker;
use crate::seeds::Seeds;
use crate::selection::{Selection, is_clean};
use crate::tools::Practice;
use crate::{BaselineResult, Challenge, Evaluation, Node, Origin, SearchConfig, SearchEnd};

/// The latest failed steps that each new candidate is tried on.
const STEPS_RETRIED: usize = 24;
const STEPS_RETRIED_OF_A_NODE: usize = 4;
/// What a candidate's score loses for each retried step that it fails too.
const COST_OF_A_REPEAT: f64 = 0.01;
const EPISODES_KEPT: usize = 20;
/// The last test may outlast the budget for time by a tenth, so that a search which has used its
/// time still has a result.
const GRACE_PART: u32 = 10;
const LEAST_GRACE: Duration = Duration::from_secs(10);
/// A policy's last test plays further episodes for this part of that time at most, counted in fuel.
const PART_OF_THE_GRACE: u64 = 10;

pub(crate) struct Evaluator<'a> {
    executor: &'a Executor,
    config: &'a SearchConfig,
    method: Method,
    game: &'a Game,
    plan: Plan,
    seeds: Seeds<'a>,
    ledger: &'a Ledger,
    episodes: EpisodePicker<'a>,
    /// None unless policies race.
    selection: Option<Selection<'a>>,
    /// None unless candidates are ports.
    original: Option<Original<'a>>,
    any_node_finishes: bool,
    failed_steps: VecDeque<Failure>,
    /// The time spent in the compiler and the sandbox.
    pub time: Duration,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        executor: &'a Executor,
        Problem { config, method, .. }: Problem<'a>,
        game: &'a Game,
        opponents: Vec<Named>,
        seeds: Seeds<'a>,
        ledger: &'a Ledger,
    ) -> Result<Self, RunError> {
        let plan = Plan {
            opponent: opponents.first().filter(|_| opponents.len() == 1).map(|it| it.1.clone()),
            openings: method.openings,
            strict: true,
            probes: method.probes,
            confirm: None,
            budget: Some(config.budget()),
            trails: method.shows_episodes,
            details: true,
            replay: None,
            ..config.plan.clone()
        };
        let mut evaluator = Self {
            executor,
            config,
            method,
            game,
            plan,
            seeds,
            ledger,
            episodes: EpisodePicker { game, plan: &config.plan, random: None },
            selection: None,
            original: None,
            any_node_finishes: false,
            failed_steps: VecDeque::new(),
            time: Duration::ZERO,
        };
        // Openings are decided before any candidate plays, so that all are measured alike.
        if evaluator.timed(evaluator.deadline_with_grace(), |it| it.opponent_repeats_itself())? {
            evaluator.plan.openings = Openings::Always;
        }
        if method.races {
            let deadline = evaluator.deadline_with_grace();
            let league = evaluator.timed(deadline, |it| League::new(game, &it.plan, opponents))?;
            evaluator.selection = Some(Selection::new(config, game, seeds, league));
        }
        let fuel = evaluator.selection.as_ref().map_or(0, Selection::fuel);
        let original = config.to_port().map(|from| Original::new(executor, from, game, fuel));
        evaluator.original = original.transpose()?;
        Ok(evaluator)
    }

    fn opponent_repeats_itself(&self) -> Result<bool, HostError> {
        match (self.plan.openings, self.plan.opponent.as_deref()) {
            (Openings::Auto, Some(opponent)) if opponent.concurrency() == Concurrency::Computes => {
                repeats_itself(self.game, opponent, self.plan.steps)
            }
            _ => Ok(false),
        }
    }

    /// How the refiner's tools are to play.
    pub fn practice(&self) -> Practice {
        let opponents = self.selection.iter().flat_map(|it| it.league().for_practice()).collect();
        Practice { plan: Plan { opponent: None, ..self.plan.clone() }, opponents }
    }

    /// Takes note of a node, new or resumed, in the order of their numbers.
    pub fn remember(
        &mut self,
        number: u32,
        node: &Node,
        evaluation: &Evaluation,
    ) -> Result<(), HostError> {
        if let Some(challenge) =
            node.challenge.filter(|it| number == 0 || it.verdict.replaces_the_best())
        {
            let (harness, is_clean) = (self.compile(&node.code)?.ok(), evaluation.is_clean());
            if let Some(selection) = &mut self.selection {
                selection.promote(number, harness, &evaluation.results, challenge.rating, is_clean);
            }
        }
        self.any_node_finishes |= node.finishes;
        // Once episodes have repeated, all later candidates get openings at once. Finding the
        // repeats again would cost an opponent's model calls.
        if evaluation.report.varied_openings && !self.has_league() {
            self.plan.openings = Openings::Always;
        }
        // A crash at the first step needs no retry, since every evaluation would meet it.
        let is_rare = |it: &&Failure| it.step > 0 || !matches!(it.kind, FailureKind::Fault(_));
        let sample = evaluation.sample(&mut iteration_rng(0, 0));
        let worth_retrying = sample.into_iter().filter(is_rare).filter(|it| it.can_be_retried());
        for failure in worth_retrying.take(STEPS_RETRIED_OF_A_NODE) {
            let step = |it: &'_ Failure| (it.seed, it.trail.clone(), it.action.clone());
            let this_step = step(failure);
            self.failed_steps.retain(|old| old.step != failure.step || step(old) != this_step);
            self.failed_steps.push_front(failure.clone());
        }
        self.failed_steps.truncate(STEPS_RETRIED);
        Ok(())
    }

    pub fn score(
        &mut self,
        number: u32,
        origin: Origin,
        code: String,
        parent: Option<&Evaluation>,
    ) -> Result<(Node, Evaluation), RunError> {
        // The root may outlast the budget for time, since a search without one has no result.
        let is_root = origin == Origin::Stub;
        let deadline = if is_root { self.deadline_with_grace() } else { self.ledger.deadline() };
        let (mut evaluation, own, challenge) =
            self.timed(deadline, |this| this.evaluate(number, &code))?;
        if let Some((selection, parent)) = self.selection.as_ref().zip(parent) {
            evaluation.from_parent = selection.difference(&evaluation.results, &parent.results);
        }

        let report = evaluation.last_report();
        if report.steps == 0
            && !report.blames(Blame::Harness)
            && let Some(failure) = report.failures.first()
        {
            return Err(HostError::because("the game cannot be played", &failure.message).into());
        }
        let repeats = evaluation.repeated.len() as f64;
        let score = if self.has_league() { own } else { own.min(self.heuristic(report)) }
            * (1.0 - COST_OF_A_REPEAT * repeats)
            * if evaluation.stalls && self.plan.mode != Mode::Policy { 0.5 } else { 1.0 };
        // A full score against a league says only that its members are weaker.
        let ends_search = (score == 1.0 && !self.has_league()).then(|| match report.inconclusive {
            _ if !self.is_mostly_played(report) => SearchEnd::GameBroken,
            Some(_) if self.plan.mode != Mode::Policy => SearchEnd::Inconclusive,
            _ => SearchEnd::Solved,
        });
        // A node on which the game broke keeps its plain score, so breaking a game earns nothing.
        let score =
            if ends_search == Some(SearchEnd::GameBroken) { own_score(report) } else { score };
        let finishes = evaluation.report.finished_episodes > 0;
        let (joined_after, scoring) = (None, Node::SCORING);
        let mut node =
            Node { origin, code, score, finishes, ends_search, joined_after, scoring, challenge };
        evaluation.port = self.timed(deadline, |it| it.check_port(number, &node, &evaluation))?;
        evaluation.port.iter().for_each(|check| check.decide(&mut node));

        if !self.method.counts_all_failures {
            evaluation.report.failures.retain(ends_a_rollout);
        }
        evaluation.reasons =
            reasons(evaluation.failures(), self.plan.mode, self.game.description());
        subsample(&mut evaluation.repeated);
        [&mut evaluation.report].into_iter().chain(&mut evaluation.unseen).for_each(shrink);
        self.remember(number, &node, &evaluation)?;
        Ok((node, evaluation))
    }

    /// Whether a stored evaluation was compared with the harness that is now to be ported, if any.
    pub fn has_same_original(&self, evaluation: &Evaluation) -> bool {
        evaluation.port.as_ref().map(|it| &*it.original)
            == self.original.as_ref().map(Original::digest)
    }

    fn check_port(
        &mut self,
        number: u32,
        node: &Node,
        evaluation: &Evaluation,
    ) -> Result<Option<PortCheck>, HostError> {
        let harness = self.original.as_ref().map(|_| self.compile(&node.code)).transpose()?;
        let candidate = Candidate {
            harness: harness.iter().flatten().next(),
            evaluation,
            plan: &self.plan,
            league: self.selection.as_ref().map(Selection::league),
            fresh_seed: self.seeds.confirmation(number),
        };
        self.original.as_mut().map(|original| original.check(candidate)).transpose()
    }

    /// Evaluates on the seeds that are kept for the end.
    pub fn test(&mut self, code: &str) -> Result<(Report, Vec<BaselineResult>), RunError> {
        let deadline = self.deadline_with_grace();
        let plan = Plan { seed: self.seeds.test(), ..self.plan.clone() };
        let fuel = deadline.map_or(u64::MAX, |_| {
            self.grace().as_secs().saturating_mul(FUEL_PER_SECOND / PART_OF_THE_GRACE)
        });
        let (mut report, baselines) =
            self.timed(deadline, |this| match (this.compile(code)?, &this.selection) {
                (Ok(harness), Some(selection)) => selection.test(&harness, &plan, fuel),
                (Ok(harness), None) => Ok((evaluate(&harness, this.game, &plan, &|_| {})?, vec![])),
                (Err(fault), _) => Ok((Report::of_fault(fault, Blame::Harness, &plan), vec![])),
            })?;
        shrink(&mut report);
        Ok((report, baselines))
    }

    /// Whether a node holds, given its test. A policy holds if it plays whole games, in the search
    /// too, and nobody fails.
    pub fn holds(&self, node: &Node, evaluation: &Evaluation, test: &Report) -> bool {
        match self.plan.mode {
            _ if evaluation.port.as_ref().is_some_and(|it| !it.accepted) => false,
            Mode::Policy => evaluation.is_clean() && is_clean(test) && test.finished_episodes > 0,
            Mode::Verifier | Mode::Filter => {
                node.ends_search == Some(SearchEnd::Solved)
                    && self.heuristic(test) == 1.0
                    && test.inconclusive.is_none()
                    && self.is_mostly_played(test)
            }
        }
    }

    fn has_league(&self) -> bool {
        self.selection.as_ref().is_some_and(|it| it.league().is_open())
    }

    fn grace(&self) -> Duration {
        (self.ledger.budget().time.unwrap_or_default() / GRACE_PART).max(LEAST_GRACE)
    }

    fn deadline_with_grace(&self) -> Option<Instant> {
        self.ledger.deadline()?.max(Instant::now()).checked_add(self.grace())
    }

    /// Work that the deadline ends counts as a spent budget.
    fn timed<T>(
        &mut self,
        deadline: Option<Instant>,
        work: impl FnOnce(&mut Self) -> Result<T, HostError>,
    ) -> Result<T, RunError> {
        let (started, outer) = (Instant::now(), Interrupt::current());
        let interrupt = deadline.map_or(outer.clone(), |deadline| outer.until(deadline));
        let result = interrupt.scope(|| work(self));
        self.time += started.elapsed();
        result.map_err(|error| match (outer.check(), interrupt.check()) {
            (Ok(()), Err(_)) => Ledger::spent_on("time").into(),
            _ => error.into(),
        })
    }

    /// Also returns the heuristic on the search's own seeds, and a policy's challenge.
    fn evaluate(
        &mut self,
        number: u32,
        code: &str,
    ) -> Result<(Evaluation, f64, Option<Challenge>), HostError> {
        let plan = self.plan.clone();
        let (mut repeated, mut unseen, mut stalls) = (Vec::new(), None, false);
        let (mut results, mut score) = (Vec::new(), None);
        let mut challenge = self.selection.as_ref().map(Selection::forfeit);
        let harness = self.compile(code)?;
        if let Ok(harness) = &harness {
            repeated = retry(harness, self.game, &plan, self.failed_steps.make_contiguous())?;
        }
        let report = match harness {
            Ok(harness) if let Some(selection) = &self.selection => {
                let raced = selection.race(number, &harness, &plan, !repeated.is_empty())?;
                let report = raced.report;
                (unseen, results) = (raced.unseen, raced.results);
                (score, challenge) = (Some(raced.score), Some(raced.challenge));
                stalls = self.stalls(&report)?;
                report
            }
            Ok(harness) => {
                let report = evaluate(&harness, self.game, &plan, &|_| {})?;
                stalls = self.stalls(&report)?;
                let passed = self.heuristic(&report) == 1.0 && !stalls && repeated.is_empty();
                if passed && self.method.confirms {
                    let confirm = Some(self.config.plan.confirm.unwrap_or(CONFIRM_FUEL));
                    let plan = Plan { seed: self.seeds.confirmation(number), confirm, ..plan };
                    unseen = Some(evaluate(&harness, self.game, &plan, &|_| {})?);
                }
                report
            }
            Err(fault) => Report::of_fault(fault, Blame::Harness, &plan),
        };
        let needs_sample =
            self.method.shows_episodes && unseen.as_ref().is_none_or(|it| self.heuristic(it) < 1.0);
        let tour = if needs_sample {
            self.episodes.pick(unseen.as_ref().unwrap_or(&report))?
        } else {
            None
        };
        let (score, from_parent) = (score.unwrap_or_else(|| self.heuristic(&report)), None);
        let evaluation = Evaluation {
            repeated,
            report,
            unseen,
            stalls,
            reasons: vec![],
            tour,
            results,
            from_parent,
            port: None,
        };
        Ok((evaluation, score, challenge))
    }

    fn heuristic(&self, report: &Report) -> f64 {
        let counts_all = self.method.counts_all_failures;
        match self.plan.mode {
            Mode::Policy => own_score(report),
            _ if !counts_all && report.failures.iter().any(ends_a_rollout) => {
                // A harness that fails to load takes no step, so that failure counts as one.
                report.legal_steps as f64 / report.steps.max(report.legal_steps + 1) as f64
            }
            // The steps that a game broke on are not held against a harness.
            _ if report.legal_steps > 0 && !(counts_all && report.blames(Blame::Harness)) => 1.0,
            _ => own_score(report),
        }
    }

    fn stalls(&mut self, report: &Report) -> Result<bool, HostError> {
        let runs_on = report.finished_episodes == 0 && report.capped_episodes > 0;
        Ok(runs_on
            && self.method.penalizes_stalls
            && (self.any_node_finishes
                || self.episodes.random()?.is_some_and(|it| it.end.is_some())))
    }

    /// Whether the game let at least half of the evaluation take place.
    fn is_mostly_played(&self, report: &Report) -> bool {
        let done = match self.plan.episodes {
            Some(_) => report.finished_episodes + report.capped_episodes,
            None => report.legal_steps,
        };
        !report.blames(Blame::Game) || 2 * done >= self.plan.work()
    }

    fn compile(&self, code: &str) -> Result<Result<Harness, Fault>, HostError> {
        catch_fault(self.executor.harness(&self.config.source(code)))
    }
}

impl Evaluation {
    /// Whether nobody failed.
    fn is_clean(&self) -> bool {
        self.repeated.is_empty() && is_clean(&self.report) && self.unseen.iter().all(is_clean)
    }
}

fn own_score(report: &Report) -> f64 {
    report.score.expect("a policy for several players is searched against an opponent")
}

fn ends_a_rollout(failure: &Failure) -> bool {
    failure.blame == Blame::Harness && failure.kind != FailureKind::FalseReject
}

/// Cuts a report down to what a run keeps.
fn shrink(report: &mut Report) {
    subsample(&mut report.failures);
    report.episode_details.take_if(|_| report.mode != Mode::Policy);
    if let Some(episodes) = &mut report.episode_details {
        episodes.truncate(EPISODES_KEPT);
        episodes.iter_mut().for_each(|episode| episode.trail = None);
    }
}
