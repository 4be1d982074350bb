//! Holds a port against the harness in the other language that it was made from.

mod check;
mod speed;
mod strength;
mod verdicts;

pub use check::{Divergence, PairedRewards, PortCheck, Speed};
use roundpen_arena::{
    Blame, Executor, Failure, FailureKind, Game, Harness, HostError, Mode, Plan, Series, Source,
    catch_fault,
};

use crate::evidence::gist;
use crate::excerpt::excerpt;
use crate::league::League;
use crate::{Evaluation, Node, SearchEnd};

/// How many places a model is shown where its port differs.
const DIVERGENCES_KEPT: usize = 4;

impl PortCheck {
    fn note(&mut self, board: &str, call: String, [original, port]: [String; 2]) {
        let is_new = self
            .divergences
            .iter()
            .all(|it| it.call != call || it.original != original || it.port != port);
        if is_new && self.divergences.len() < DIVERGENCES_KEPT {
            self.divergences.push(Divergence { observation: excerpt(board), call, original, port });
        }
    }

    /// A port that is accepted ends the search, and no other does.
    pub(crate) fn decide(&self, node: &mut Node) {
        if self.accepted {
            node.ends_search.get_or_insert(SearchEnd::Ported);
        } else if node.ends_search != Some(SearchEnd::GameBroken) {
            node.ends_search = None;
            node.score *= 1.0 - self.differing as f64 / self.compared.max(1) as f64;
        }
    }
}

/// The original of a search's ports.
pub(crate) struct Original<'a> {
    name: &'a str,
    digest: String,
    harness: Harness,
    game: &'a Game,
    /// The fuel of a race between two policies.
    fuel: u64,
    /// What it did on the search's own seeds: one series, or for a policy one for each opponent.
    own: Vec<Series>,
}

/// A port, and the episodes in which it is compared.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    /// None if it does not compile.
    pub harness: Option<&'a Harness>,
    pub evaluation: &'a Evaluation,
    /// The search's own.
    pub plan: &'a Plan,
    pub league: Option<&'a League>,
    /// The first of the seeds that no other candidate gets.
    pub fresh_seed: u64,
}

impl<'a> Original<'a> {
    pub fn new(
        executor: &Executor,
        source: &'a Source,
        game: &'a Game,
        fuel: u64,
    ) -> Result<Self, HostError> {
        let name = source.name();
        let unfit = |fault| HostError::because(format!("{name} cannot be ported"), fault);
        let harness = catch_fault(executor.harness(source))?.map_err(unfit)?;
        Ok(Self { name, digest: source.digest().map_err(unfit)?, harness, game, fuel, own: vec![] })
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The first call plays the original too, and fails if that cannot play.
    pub fn check(&mut self, candidate: Candidate<'_>) -> Result<PortCheck, HostError> {
        let mut check = PortCheck { original: self.digest.clone(), ..PortCheck::default() };
        // The original may be far too slow for the budget that its port has.
        let plan = &Plan { budget: None, ..candidate.plan.clone() };
        let is_policy = plan.mode == Mode::Policy;
        if self.own.is_empty() {
            self.own = match is_policy {
                true => self.play_own_episodes(plan, candidate.league)?,
                false => vec![verdicts::probed(&self.harness, self.game, plan, plan.seed)?],
            };
            self.require_play(plan)?;
        }
        let failure = self.new_failure(candidate.evaluation, plan);
        let port = candidate.harness.filter(|_| candidate.evaluation.report.legal_steps > 0);
        let is_broken =
            failure.is_some_and(|it| is_policy || matches!(it.kind, FailureKind::Fault(_)));
        check.shortfall = match port {
            None => Some("the port cannot play".into()),
            Some(_) if is_broken => None,
            Some(port) if is_policy => self.compare_strength(port, candidate, plan, &mut check)?,
            Some(port) => self.compare_verdicts(port, candidate, plan, &mut check)?,
        };
        check.shortfall = check.shortfall.or(failure.map(fails));
        check.accepted = check.shortfall.is_none();
        if let Some(port) = port.filter(|_| check.accepted) {
            check.speed = Speed::measure([&self.harness, port], self.game, plan, &self.own[0])?;
        }
        Ok(check)
    }

    /// Any port at all would be as good as an original that does not play.
    fn require_play(&self, plan: &Plan) -> Result<(), HostError> {
        let report = self.own[0].clone().into_report(plan);
        let own = Vec::from_iter(report.failures.iter().filter(|it| it.blame == Blame::Harness));
        let mostly_fails = match plan.mode {
            Mode::Policy => {
                2 * own.iter().filter(|it| is_failed_play(it)).count() as u64 > report.episodes
            }
            Mode::Verifier | Mode::Filter => report.legal_steps == 0,
        };
        match own.first().filter(|_| mostly_fails || report.steps == 0) {
            Some(Failure { kind, message, .. }) => Err(HostError::new(format!(
                "{} cannot be ported, because it fails as a {}: {kind}: {message}",
                self.name, plan.mode
            ))),
            None => Ok(()),
        }
    }

    /// A failure of a kind that the original does not have. Wrong verdicts are compared one by one.
    fn new_failure<'e>(&self, evaluation: &'e Evaluation, plan: &Plan) -> Option<&'e Failure> {
        let own = self.own.iter().flat_map(|it| it.clone().into_report(plan).failures);
        let shared = Vec::from_iter(own.filter(|it| it.blame == Blame::Harness).map(|it| it.kind));
        let mut failures = evaluation.failures().chain(&evaluation.report.failures);
        failures.find(|it| is_failed_play(it) && !shared.contains(&it.kind))
    }
}

/// A failure of the harness's, other than a wrong verdict.
fn is_failed_play(failure: &Failure) -> bool {
    failure.blame == Blame::Harness
        && !matches!(failure.kind, FailureKind::FalseAccept | FailureKind::FalseReject)
}

fn fails(failure: &Failure) -> String {
    format!(
        "the port fails where the original does not: {}: {}",
        failure.kind,
        gist(&failure.message)
    )
}
