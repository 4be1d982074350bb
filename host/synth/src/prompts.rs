//! Fills the templates in prompts/.

use rand::Rng;
use rand::seq::SliceRandom;
use roundpen_arena::{Blame, Description, FUEL_PER_SECOND, Failure, Mode, clip};
use roundpen_model::Prompts;
use serde_json::{Value, json};

use crate::config::Method;
use crate::evidence::{FAILURES_SHOWN, representatives};
use crate::excerpt::{quoted, without_rules};
use crate::figures::{Mean, milliseconds};
use crate::seats::is_on_opponents_turn;
use crate::tree::Parent;
use crate::{Origin, SampleEpisode, SearchConfig};

const MAX_RULES_BYTES: usize = 12_000;
const MOVES_BEFORE_A_FAILURE: usize = 6;

static PROMPTS: Prompts = Prompts::new(&[
    ("critic", include_str!("../prompts/critic.md")),
    ("refiner", include_str!("../prompts/refiner.md")),
    ("evidence", include_str!("../prompts/evidence.md")),
    ("conversation", include_str!("../prompts/conversation.md")),
    ("experience", include_str!("../prompts/experience.md")),
    ("port", include_str!("../prompts/port.md")),
    ("history", include_str!("../prompts/history.md")),
    ("sample", include_str!("../prompts/sample.md")),
    ("failure", include_str!("../prompts/failure.md")),
    ("reasons", include_str!("../prompts/reasons.md")),
    ("verdicts", include_str!("../prompts/verdicts.md")),
    ("figures", include_str!("../prompts/figures.md")),
    ("turn", include_str!("../prompts/turn.md")),
    ("objection", include_str!("../prompts/objection.md")),
    ("game", include_str!("../prompts/game.md")),
    ("sandbox", include_str!("../prompts/sandbox.md")),
    ("python", include_str!("../prompts/python.md")),
    ("tools/played", include_str!("../prompts/tools/played.md")),
    ("tools/tuned", include_str!("../prompts/tools/tuned.md")),
    ("tools/analysed", include_str!("../prompts/tools/analysed.md")),
    ("tools/episode", include_str!("../prompts/tools/episode.md")),
    ("tools/tried", include_str!("../prompts/tools/tried.md")),
    ("tools/list", include_str!("../prompts/tools/list.json")),
    ("stub", include_str!("../prompts/stub.txt")),
]);

pub(crate) fn render(template: &str, context: Value) -> String {
    PROMPTS.render(template, context).trim_end().into()
}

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

    /// The context of the template `failure`.
    pub fn failure(&self, failure: &Failure, number: usize, is_repeated: bool) -> Value {
        let (by_game, is_ours) = (failure.blame == Blame::Game, self.method.converses);
        // A trail has the opponent's actions too, and a game's traceback quotes its source.
        let has_opponent = self.config.plan.mode == Mode::Policy && self.game.players > 1;
        let trail = failure.trail.as_deref().filter(|_| !has_opponent).unwrap_or_default();
        let before = &trail[trail.len().saturating_sub(MOVES_BEFORE_A_FAILURE)..];
        let is_seen = !(is_ours && is_on_opponents_turn(failure, self.config.plan.mode, self.game));
        let shorten = |board: &String| match is_ours {
            true => without_rules(board, &self.game.rules),
            false => board.clone(),
        };
        json!({
            "number": number,
            "kind": failure.kind,
            "by_game": by_game,
            "repeated": is_repeated,
            "message": (!(by_game && is_ours)).then_some(&failure.message),
            "step": failure.step,
            "player": failure.player,
            "observation": failure.observation.as_ref().filter(|_| is_seen).map(shorten),
            "action": failure.action.as_deref().filter(|_| is_seen).map(quoted),
            "before": Vec::from_iter(before.iter().map(|action| quoted(action))),
            "accepted": [],
            "checker_accepted": failure.checker_accepted,
            "hidden": failure.hidden,
            "probe": failure.probe,
        })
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
    pub failures: Vec<&'a Failure>,
    pub critique: Option<String>,
    /// What [`Self::add_experience`] adds to a conversation's first prompt.
    pub experience: Value,
}

impl<'a> PromptInput<'a> {
    pub fn new(problem: &'a Problem<'a>, parent: &'a Parent, rng: &mut impl Rng) -> Self {
        let evaluation = &parent.evaluation;
        let failures = if problem.method.converses {
            let mut own = Vec::from_iter(&evaluation.last_report().failures);
            own.shuffle(rng);
            let most = if parent.node.origin == Origin::Stub { 1 } else { FAILURES_SHOWN };
            representatives(evaluation.repeated.iter().take(2).chain(own), most)
        } else {
            evaluation.sample(rng)
        };
        Self { problem, parent, failures, critique: None, experience: Value::Null }
    }

    /// Whether a critic would have anything to read.
    pub fn has_evidence(&self) -> bool {
        self.failures.iter().any(|failure| failure.blame == Blame::Harness)
    }

    /// One of the paper's two prompts.
    pub fn prompt(&self, template: &str, detail: Detail) -> String {
        let is_stub = self.parent.node.origin == Origin::Stub;
        let shown = if is_stub || detail == Detail::Short { 1 } else { self.failures.len() };
        let failures = (1..=shown).zip(&self.failures);
        let failures = failures.map(|(at, it)| self.problem.failure(it, at, self.is_repeated(it)));
        let own = json!({ "failures": Vec::from_iter(failures), "critique": self.critique });
        PROMPTS.render(template, self.context([own]))
    }

    /// The first prompt of a conversation of so many turns, in a search with so many calls left.
    pub fn opening(&self, detail: Detail, turns: u32, calls: Option<u64>) -> String {
        let (Problem { config, game, .. }, Parent { node, evaluation, .. }) =
            (self.problem, self.parent);
        let mut experience = self.experience.clone();
        if detail == Detail::Short {
            for (list, kept) in [("failures", 1), ("samples", 0), ("attempts", 0)] {
                experience[list].as_array_mut().into_iter().for_each(|it| it.truncate(kept));
            }
        }
        let to_port = config.to_port().map(|from| {
            let code = from.text().expect("the options are valid");
            json!({ "language": from.language(), "code": code })
        });
        let wants_tour = detail == Detail::Full && experience["samples"][0].is_null();
        let tour = evaluation.tour.clone().filter(|_| wants_tour);
        let limits = config.plan.limits;
        let own = json!({
            "turns": turns,
            "calls": calls,
            "to_port": to_port,
            "port": evaluation.port,
            "score": node.score,
            "on_unseen_seeds": evaluation.unseen.is_some(),
            "stalls": evaluation.stalls,
            "reasons": evaluation.reasons,
            "results": self.results(),
            "from_parent": evaluation.from_parent,
            "tour": tour.map(|it: SampleEpisode| it.without_rules(&game.rules)),
            "step_cap": config.plan.steps,
            "call_limit_ms": milliseconds(limits.fuel).ceil() as u64,
            "budget_seconds": config.budget() as f64 / FUEL_PER_SECOND as f64,
            "work": config.plan.work(),
            "work_unit": if config.plan.episodes.is_some() { "episodes" } else { "steps" },
            "longest_call_ms": milliseconds(evaluation.last_report().fuel.most_in_a_call),
            "memory_mib": limits.memory >> 20,
        });
        render("conversation", self.context([own, experience]))
    }

    /// What all prompts know, together with the keys of these objects.
    fn context<const N: usize>(&self, more: [Value; N]) -> Value {
        let (Problem { config, game, .. }, Parent { node, evaluation, .. }) =
            (self.problem, self.parent);
        let mut context = json!({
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
            "is_stub": node.origin == Origin::Stub,
            "code": node.code,
            "report": evaluation.last_report(),
        });
        for (key, value) in more.iter().filter_map(Value::as_object).flatten() {
            context[key] = value.clone();
        }
        context
    }

    /// A policy's rewards on the search's own seeds, by opponent.
    fn results(&self) -> Vec<Value> {
        let by_opponent = self.parent.evaluation.results.chunk_by(|a, b| a.opponent == b.opponent);
        let rows = by_opponent.filter_map(|results| {
            let reward = Mean::of(results.iter().filter_map(|it| it.reward))?;
            Some(json!({ "opponent": results[0].opponent, "episodes": results.len(), "reward": reward }))
        });
        rows.collect()
    }

    pub fn is_repeated(&self, failure: &Failure) -> bool {
        self.parent.evaluation.repeated.contains(failure)
    }
}
