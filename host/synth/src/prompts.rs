//! Fills the templates in prompts/.

use rand::Rng;
use roundpen_arena::{Blame, Description, FUEL_PER_SECOND, Failure, FailureKind, Mode, clip};
use roundpen_model::Prompts;
use serde_json::{Value, json};

use crate::config::Method;
use crate::excerpt::{clip_action, excerpt};
use crate::tree::Parent;
use crate::{Origin, SearchConfig};

const MAX_RULES_BYTES: usize = 12_000;
const MOVES_BEFORE_A_FAILURE: usize = 6;

static PROMPTS: Prompts = Prompts::new(&[
    ("critic", include_str!("../prompts/critic.md")),
    ("refiner", include_str!("../prompts/refiner.md")),
    ("game", include_str!("../prompts/game.md")),
    ("evidence", include_str!("../prompts/evidence.md")),
    ("sandbox", include_str!("../prompts/sandbox.md")),
    ("python", include_str!("../prompts/python.md")),
    ("stub", include_str!("../prompts/stub.txt")),
]);

/// What all prompts of one search have in common.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub config: &'a SearchConfig,
    pub method: Method,
    pub game: &'a Description,
}

impl Problem<'_> {
    /// The root of a tree: the functions that the mode calls, with what they are for.
    pub fn stub(&self) -> String {
        let context = json!({ "language": self.config.language, "mode": self.config.plan.mode });
        PROMPTS.render("stub", context).trim().to_owned() + "\n"
    }
}

/// How much a prompt may hold. The short one is sent only if the full one is too long.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Full,
    Short,
}

/// What one iteration puts before the model.
pub(crate) struct PromptInput<'a> {
    problem: &'a Problem<'a>,
    parent: &'a Parent,
    failures: Vec<&'a Failure>,
    pub critique: Option<String>,
}

impl<'a> PromptInput<'a> {
    pub fn new(problem: &'a Problem<'a>, parent: &'a Parent, rng: &mut impl Rng) -> Self {
        Self { problem, parent, failures: parent.evaluation.sample(rng), critique: None }
    }

    /// Whether a critic would have anything to read.
    pub fn has_evidence(&self) -> bool {
        let has_lost =
            self.problem.config.plan.mode == Mode::Policy && self.parent.evaluation.tour.is_some();
        has_lost || self.failures.iter().any(|failure| failure.blame == Blame::Harness)
    }

    pub fn prompt(&self, template: &str, detail: Detail) -> String {
        let (Problem { config, method, game }, Parent { node, evaluation, earlier_scores }) =
            (self.problem, self.parent);
        let is_stub = node.origin == Origin::Stub;
        let shown = if is_stub || detail == Detail::Short { 1 } else { self.failures.len() };
        let failures: Vec<_> =
            self.failures.iter().take(shown).map(|it| self.failure(it)).collect();
        let to_port =
            config.from.as_ref().filter(|from| is_stub && from.language() != config.language);
        let to_port = to_port.map(|from| {
            let code = from.text().expect("the options are valid");
            json!({ "language": from.language(), "code": code })
        });
        let (report, limits) = (evaluation.last_report(), config.plan.limits);
        // The critic of a verifier or a filter sees observations in the failed steps already.
        let wants_sample = template == "refiner" || config.plan.mode == Mode::Policy;
        let milliseconds = |fuel: u64| fuel as f64 * 1000.0 / FUEL_PER_SECOND as f64;
        let context = json!({
            "shows_figures": method.shows_figures,
            "mode": config.plan.mode,
            "language": config.language,
            "language_name": config.language.title(),
            "game": {
                "name": game.name,
                "rules": clip(&game.rules, MAX_RULES_BYTES),
                "players": game.players,
                "min_reward": game.min_reward,
                "max_reward": game.max_reward,
            },
            "stub": self.problem.stub(),
            "is_stub": is_stub,
            "code": node.code,
            "to_port": to_port,
            "report": report,
            "on_unseen_seeds": evaluation.unseen.is_some(),
            "stalls": evaluation.stalls,
            "step_cap": config.plan.steps,
            "failures": failures,
            "tour": evaluation.tour.as_ref().filter(|_| detail == Detail::Full && wants_sample),
            "score": node.score,
            "earlier_scores": earlier_scores,
            "critique": self.critique,
            "call_limit_ms": milliseconds(limits.fuel).ceil() as u64,
            "budget_seconds": config.budget() as f64 / FUEL_PER_SECOND as f64,
            "work": config.plan.work(),
            "work_unit": if config.plan.episodes.is_some() { "episodes" } else { "steps" },
            "forfeit": report.first_forfeit.as_deref().map(excerpt),
            "longest_call_ms": milliseconds(report.fuel.most_in_a_call),
            "memory_mib": limits.memory >> 20,
        });
        PROMPTS.render(template, context)
    }

    fn failure(&self, failure: &Failure) -> Value {
        // As JSON, so that spaces and line ends show.
        let quoted = |action: &String| json!(clip_action(action)).to_string();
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
