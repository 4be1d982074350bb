//! Fills the templates in prompts/.

use rand::Rng;
use roundpen_arena::{Blame, Description, FUEL_PER_SECOND, Failure, FailureKind, Mode, clip};
use roundpen_model::Prompts;
use serde_json::{Value, json};

use super::evidence::{brief, excerpt};
use super::job::Method;
use super::tree::Parent;
use super::{Origin, SearchConfig};

const MAX_RULES_BYTES: usize = 12_000;
const MOVES_BEFORE_A_FAILURE: usize = 6;

static PROMPTS: Prompts = Prompts::new(&[
    ("critic", include_str!("prompts/critic.md")),
    ("refiner", include_str!("prompts/refiner.md")),
    ("game", include_str!("prompts/game.md")),
    ("evidence", include_str!("prompts/evidence.md")),
    ("sandbox", include_str!("prompts/sandbox.md")),
    ("stub", include_str!("prompts/stub.txt")),
]);

/// What all prompts of one search have in common.
#[derive(Clone, Copy)]
pub(super) struct Brief<'a> {
    pub job: &'a SearchConfig,
    pub method: Method,
    pub game: &'a Description,
}

impl Brief<'_> {
    /// The root of a tree: the functions that the mode calls, with what they are for.
    pub fn stub(&self) -> String {
        let context = json!({ "language": self.job.language, "mode": self.job.plan.mode });
        PROMPTS.render("stub", context).trim().to_owned() + "\n"
    }
}

/// How much a prompt may hold. It is tight only after the model has refused an ample one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Room {
    Ample,
    Tight,
}

/// What one iteration puts before the model.
pub(super) struct Case<'a> {
    brief: &'a Brief<'a>,
    parent: &'a Parent,
    failures: Vec<&'a Failure>,
    pub critique: Option<String>,
}

impl<'a> Case<'a> {
    pub fn new(brief: &'a Brief<'a>, parent: &'a Parent, dice: &mut impl Rng) -> Self {
        Self { brief, parent, failures: parent.evaluation.sample(dice), critique: None }
    }

    /// Whether a critic would have anything to read.
    pub fn has_evidence(&self) -> bool {
        let has_lost =
            self.brief.job.plan.mode == Mode::Policy && self.parent.evaluation.tour.is_some();
        has_lost || self.failures.iter().any(|failure| failure.blame == Blame::Harness)
    }

    pub fn prompt(&self, template: &str, room: Room) -> String {
        let (Brief { job, method, game }, Parent { node, evaluation, earlier_scores }) =
            (self.brief, self.parent);
        let is_stub = node.origin == Origin::Stub;
        let shown = if is_stub || room == Room::Tight { 1 } else { self.failures.len() };
        let failures: Vec<_> =
            self.failures.iter().take(shown).map(|it| self.failure(it)).collect();
        let to_port = job.from.as_ref().filter(|from| is_stub && from.language() != job.language);
        let to_port = to_port.map(|from| {
            let code = from.text().expect("the options are valid");
            json!({ "language": from.language(), "code": code })
        });
        let (report, limits) = (evaluation.telling_report(), job.plan.limits);
        // The critic of a verifier or a filter sees observations in the failed steps already.
        let wants_tour = template == "refiner" || job.plan.mode == Mode::Policy;
        let milliseconds = |fuel: u64| fuel as f64 * 1000.0 / FUEL_PER_SECOND as f64;
        let context = json!({
            "shows_figures": method.shows_figures,
            "mode": job.plan.mode,
            "language": job.language,
            "language_name": job.language.title(),
            "game": {
                "name": game.name,
                "rules": clip(&game.rules, MAX_RULES_BYTES),
                "players": game.players,
                "min_reward": game.min_reward,
                "max_reward": game.max_reward,
            },
            "stub": self.brief.stub(),
            "is_stub": is_stub,
            "code": node.code,
            "to_port": to_port,
            "report": report,
            "on_unseen_seeds": evaluation.unseen.is_some(),
            "stalls": evaluation.stalls,
            "step_cap": job.plan.steps,
            "failures": failures,
            "tour": evaluation.tour.as_ref().filter(|_| room == Room::Ample && wants_tour),
            "score": node.score,
            "earlier_scores": earlier_scores,
            "critique": self.critique,
            "call_limit_ms": milliseconds(limits.fuel).ceil() as u64,
            "budget_seconds": job.budget() as f64 / FUEL_PER_SECOND as f64,
            "work": job.plan.work(),
            "work_unit": if job.plan.episodes.is_some() { "episodes" } else { "steps" },
            "forfeit": report.first_forfeit.as_deref().map(excerpt),
            "longest_call_ms": milliseconds(report.fuel.most_in_a_call),
            "memory_mib": limits.memory >> 20,
        });
        PROMPTS.render(template, context)
    }

    fn failure(&self, failure: &Failure) -> Value {
        // As JSON, so that spaces and line ends show.
        let quoted = |action: &String| json!(brief(action)).to_string();
        let trail = failure.trail.as_deref().unwrap_or_default();
        let before = &trail[trail.len().saturating_sub(MOVES_BEFORE_A_FAILURE)..];
        json!({
            "kind": failure.kind,
            "is_crash": matches!(failure.kind, FailureKind::Fault(_)),
            "by_game": failure.blame == Blame::Game,
            "repeated": self.parent.evaluation.repeated.contains(failure),
            "message": failure.message,
            "step": failure.step,
            "player": failure.player,
            "observation": failure.observation,
            "action": failure.action.as_ref().map(quoted),
            "before": before.iter().map(quoted).collect::<Vec<_>>(),
            "checker_accepted": failure.checker_accepted,
            "hidden": failure.hidden,
            "probe": failure.probe,
        })
    }
}
