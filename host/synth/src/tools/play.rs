//! The tool `play`: a draft's episodes, as figures, failures and prints.

use roundpen_arena::{
    Blame, End, FUEL_PER_SECOND, Failure, FailureKind, FuelUse, Harness, HostError, Limits,
    Openings, Plan, Player, Report, Series, catch_fault, retry,
};
use roundpen_model::Arguments;
use serde_json::{Value, json};

use super::recording::{Recording, Replayed};
use super::{CURRENT, ToolError, Workbench, new_name};
use crate::evidence::{most_common, reasons, representatives, shortened};
use crate::figures::{Mean, milliseconds};
use crate::league::margin;
use crate::prompts::render;

/// About what one call may burn on a policy, so slow code plays fewer episodes.
const PLAY_FUEL: u64 = 30 * FUEL_PER_SECOND;
/// What a compilation is charged, whether or not the cache spares it.
pub(super) const COMPILE_FUEL: u64 = FUEL_PER_SECOND / 5;
const EPISODES_ALONE: u32 = 200;
const EPISODES_AGAINST_EACH: u32 = 20;
pub(super) const MAX_EPISODES: u32 = 1000;
/// The episodes that tell what one costs, before the rest are played.
const PILOT_EPISODES: u64 = 2;
const FAILURES_SHOWN: usize = 3;
const EPISODES_PRINTED: usize = 3;
const PRINTED_BYTES: u64 = 1500;

/// An index into [`Practice::opponents`](super::Practice), or None for the draft in every seat.
pub(super) type Opponent = Option<usize>;

/// Episodes of one harness against one opponent, on consecutive seeds.
#[derive(Default)]
pub(super) struct Batch {
    pub episodes: Vec<Recording>,
    pub reports: Vec<Report>,
    /// All that it was charged.
    pub fuel: u64,
}

impl Batch {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.reports.iter().flat_map(|report| &report.failures)
    }

    pub fn reward(&self) -> Option<Mean> {
        Mean::of(self.episodes.iter().filter_map(Recording::reward))
    }

    /// Whether more episodes would only repeat a failure.
    pub fn is_hopeless(&self) -> bool {
        let crashes =
            |it: &Failure| it.blame == Blame::Harness && it.kind != FailureKind::IllegalAction;
        self.episodes.iter().all(|it| it.episode.ending == End::Failed)
            && self.failures().any(crashes)
    }
}

impl Workbench<'_> {
    pub(super) fn play(&mut self, arguments: &Arguments<'_>) -> Result<String, ToolError> {
        let (name, opponents) = (arguments.text("name")?, self.opponents(arguments)?);
        let episodes = arguments.count("episodes")?;
        let draft = match arguments.optional_text("code")?.filter(|it| !it.trim().is_empty()) {
            Some(code) => {
                let own = self.find(name).map_or(CURRENT, |_| name);
                let code = self.edit_with(arguments.optional_text("base")?.unwrap_or(own), code)?;
                self.define(new_name(name)?, code)
            }
            None => self.find(name)?,
        };
        Ok(self.play_draft(draft, &opponents, episodes)?)
    }

    /// The strong members of a league, or else the one opponent that there may be.
    pub(super) fn usual_opponents(&self) -> Vec<Opponent> {
        let all = &self.practice.opponents;
        let strong = Vec::from_iter((0..all.len()).filter(|&at| all[at].is_strong()).map(Some));
        if strong.is_empty() { vec![all.len().checked_sub(1)] } else { strong }
    }

    /// The one that the call names, or else the usual ones.
    pub(super) fn opponents(&self, arguments: &Arguments<'_>) -> Result<Vec<Opponent>, String> {
        let names = Vec::from_iter(self.practice.opponents.iter().map(|it| it.title()));
        match arguments.optional_text("opponent")? {
            None => Ok(self.usual_opponents()),
            Some(name) => match names.iter().position(|it| *it == name) {
                None => Err(format!("the opponents are {}", names.join(", "))),
                found => Ok(vec![found]),
            },
        }
    }

    pub(super) fn play_draft(
        &mut self,
        draft: usize,
        opponents: &[Opponent],
        episodes: Option<u32>,
    ) -> Result<String, HostError> {
        let harness = match self.compile(&self.drafts[draft].code.clone())? {
            Ok(harness) => harness,
            Err(message) => return Ok(message),
        };
        let (mut matchups, mut reports, mut failures) = (vec![], vec![], vec![]);
        if !self.is_policy() {
            failures = retry(&harness, self.game, &self.practice.plan, &self.failures)?;
        }
        let (first, repeated) = (self.drafts[draft].episodes.len(), failures.len());
        for &opponent in opponents {
            let fuel = PLAY_FUEL / opponents.len() as u64;
            let batch = self.extend(draft, &harness, opponent, episodes, fuel)?;
            let is_hopeless = batch.is_hopeless();
            failures.extend(batch.failures().cloned());
            reports.extend(batch.reports);
            self.drafts[draft].episodes.extend(batch.episodes);
            matchups.push(self.matchup(draft, opponent));
            if is_hopeless {
                break;
            }
        }
        let total = |count: fn(&Report) -> f64| reports.iter().map(count).sum::<f64>();
        let score = total(|it| it.score.unwrap_or_default() * it.episodes as f64)
            / total(|it| it.episodes as f64).max(1.0);
        self.drafts[draft].score = Some(score);
        let mut fuel = FuelUse::default();
        reports.iter().for_each(|report| fuel.add(report.fuel));
        let mut shown = Vec::new();
        for failure in representatives(failures.iter(), FAILURES_SHOWN) {
            self.failures.push(shortened(failure.clone()));
            shown.push(self.failure(self.failures.len(), false)?);
        }
        let context = json!({
            "name": self.drafts[draft].name,
            "mode": self.practice.plan.mode,
            "matchups": matchups,
            "report": reports.first().filter(|_| !self.is_policy()),
            "first": first,
            "played": self.drafts[draft].episodes.len() - first,
            "repeated": repeated,
            "mean_call_ms": milliseconds(fuel.total) / total(|it| it.steps as f64).max(1.0),
            "longest_call_ms": milliseconds(fuel.most_in_a_call),
            "reasons": reasons(&failures, self.practice.plan.mode, self.problem.game),
            "failures": shown,
            "prints": self.prints(draft, &harness, first)?,
        });
        Ok(render("tools/played", context))
    }

    /// The inner error is the compiler's message.
    pub(super) fn compile(&mut self, code: &str) -> Result<Result<Harness, String>, HostError> {
        self.charge(COMPILE_FUEL);
        let harness = catch_fault(self.executor.harness(&self.problem.config.source(code)))?;
        Ok(harness.map_err(|fault| fault.to_string()))
    }

    /// Plays the episodes that follow those which the draft has had against this opponent.
    pub(super) fn extend(
        &mut self,
        draft: usize,
        harness: &Harness,
        opponent: Opponent,
        wanted: Option<u32>,
        fuel: u64,
    ) -> Result<Batch, HostError> {
        let (first, mut batch) = (self.against(draft, opponent).count() as u64, Batch::default());
        if !self.is_policy() {
            let plan = Plan { seed: self.practice.plan.seed + first, ..self.practice.plan.clone() };
            self.run(&mut batch, harness, &plan, None)?;
            batch.episodes.truncate(EPISODES_ALONE as usize);
            return Ok(batch);
        }
        let usual = if opponent.is_some() { EPISODES_AGAINST_EACH } else { EPISODES_ALONE };
        let wanted = wanted.unwrap_or(usual).clamp(1, MAX_EPISODES);
        let (pilot, fuel) = (PILOT_EPISODES.min(wanted.into()), fuel.min(self.fuel_left));
        self.add_episodes(&mut batch, harness, opponent, first..first + pilot, fuel)?;
        let affordable = (fuel.saturating_mul(pilot) / batch.fuel.max(1)).min(wanted.into());
        if affordable > pilot && !batch.is_hopeless() {
            self.add_episodes(
                &mut batch,
                harness,
                opponent,
                first + pilot..first + affordable,
                fuel,
            )?;
        }
        Ok(batch)
    }

    /// Plays the episodes with these numbers. `fuel` is what they are expected to burn.
    pub(super) fn add_episodes(
        &mut self,
        batch: &mut Batch,
        harness: &Harness,
        opponent: Opponent,
        numbers: std::ops::Range<u64>,
        fuel: u64,
    ) -> Result<(), HostError> {
        let (usual, count) = (&self.practice.plan, numbers.end - numbers.start);
        let member = opponent.map(|it| &self.practice.opponents[it]);
        // An episode has the fuel that it would have in the search. But code that turns slow after
        // its first episodes must not burn that much in each of hundreds.
        let each = self.problem.config.budget() / self.problem.config.plan.work();
        let most = each.saturating_mul(PILOT_EPISODES).max(4 * fuel);
        let plan = Plan {
            seed: usual.seed + numbers.start,
            episodes: Some(count),
            budget: Some(each.saturating_mul(count).min(most)),
            opponent: member.and_then(|it| it.player.clone()),
            openings: match usual.openings {
                Openings::Auto => member.and_then(|it| it.openings).unwrap_or(Openings::Auto),
                openings => openings,
            },
            plain_round: false,
            voids_forfeits: member.is_some_and(|it| it.is_built_in),
            ..usual.clone()
        };
        self.run(batch, harness, &plan, opponent)
    }

    fn run(
        &mut self,
        batch: &mut Batch,
        harness: &Harness,
        plan: &Plan,
        opponent: Opponent,
    ) -> Result<(), HostError> {
        let mut series = Series::play(harness, self.game, plan)?;
        series.name_opponent(self.name_of(opponent));
        self.charge(series.effort());
        batch.fuel += series.effort();
        let mut report = series.into_report(plan);
        let episodes = report.episode_details.take().into_iter().flatten();
        batch.episodes.extend(episodes.map(|episode| Recording { episode }));
        batch.reports.push(report);
        Ok(())
    }

    pub(super) fn name_of(&self, opponent: Opponent) -> Option<&str> {
        opponent.map(|it| self.practice.opponents[it].title())
    }

    /// A draft's episodes against one opponent, with their numbers.
    fn against(
        &self,
        draft: usize,
        opponent: Opponent,
    ) -> impl Iterator<Item = (usize, &Recording)> + Clone {
        let episodes = self.drafts[draft].episodes.iter().enumerate();
        episodes.filter(move |(_, it)| it.episode.opponent.as_deref() == self.name_of(opponent))
    }

    /// For each episode of `draft` that `other` played too, its number and how much more it earned.
    pub(super) fn gains<'s>(
        episodes: impl Iterator<Item = (usize, &'s Recording)>,
        other: &[Recording],
    ) -> Vec<(usize, f64)> {
        let gain = |(number, own): (usize, &Recording)| {
            Some((number, own.reward()? - other.iter().find(|it| it.pairs_with(own))?.reward()?))
        };
        episodes.filter_map(gain).collect()
    }

    /// The figures of all that a draft has played against one opponent.
    fn matchup(&self, draft: usize, opponent: Opponent) -> Value {
        let episodes = self.against(draft, opponent);
        let mut ranked =
            Vec::from_iter(episodes.clone().filter_map(|(at, it)| Some((at, it.reward()?))));
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        let in_seat = |seat| {
            let own = episodes.clone().filter(|(_, it)| it.episode.seat == Some(seat));
            Some((seat, Mean::of(own.filter_map(|(_, it)| it.reward()))?))
        };
        // The rival is the draft that this one leads by least.
        let others = self.drafts.iter().enumerate().filter(|(at, _)| *at != draft);
        let rivals = others.filter_map(|(_, other)| {
            let gains = Self::gains(episodes.clone(), &other.episodes);
            let worst = gains.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((&other.name, Mean::of(gains.iter().map(|it| it.1))?, worst))
        });
        let ending = |(_, it): (usize, &Recording)| match it.episode.ending {
            // Texts that differ only in figures count as one, and a figure may name the winner.
            End::Finished if opponent.is_some() => {
                let outcome = match margin(&it.episode).unwrap_or_default() {
                    0.0 => "draw",
                    ..0.0 => "loss",
                    _ => "win",
                };
                format!("({outcome}) {}", it.outcome().reason)
            }
            End::Finished => it.outcome().reason.to_owned(),
            End::Capped => "(cut off at the step limit)".into(),
            End::Failed => "(a failure)".into(),
            End::Forfeited => "(the opponent failed)".into(),
        };
        json!({
            "opponent": self.name_of(opponent),
            "is_self_play": opponent.is_none() && self.problem.game.players > 1,
            "reward": Mean::of(ranked.iter().map(|it| it.1)),
            "spread": [ranked.first(), ranked.get(ranked.len() / 2), ranked.last()],
            "seats": Vec::from_iter((0..self.problem.game.players).filter_map(in_seat)),
            "rival": rivals.min_by(|a, b| a.1.value.total_cmp(&b.1.value)),
            "endings": most_common(episodes.clone().map(ending)),
        })
    }

    /// What the code prints in its first new episodes, when it is given the same boards again.
    fn prints(
        &mut self,
        draft: usize,
        harness: &Harness,
        first: usize,
    ) -> Result<Vec<(usize, String)>, HostError> {
        let (own, mut prints, mut fuel) = (&self.drafts[draft], Vec::new(), 0);
        let wanted = if own.code.contains("print") { EPISODES_PRINTED } else { 0 };
        let episodes = own.episodes.iter().enumerate().skip(first).take(wanted);
        // A failure's message has the prints before it already.
        for (number, recording) in episodes.filter(|(_, it)| it.episode.ending != End::Failed) {
            let Replayed { transcript, offsets, fuel: replaying } =
                self.game.on_thread(|| recording.replay(self.game))?;
            let Some(seat) = transcript.0.first().map(|frame| frame.seat) else { continue };
            let turns = transcript.0.iter().zip(transcript.observations()).zip(offsets);
            let boards = turns.filter_map(|((frame, board), offset)| {
                let was_asked = offset >= recording.episode.opening.len() && frame.action.is_some();
                board.filter(|_| was_asked && frame.seat == seat)
            });
            let limits = Limits { output: PRINTED_BYTES, ..self.practice.plan.limits };
            let mut player = Player::new(harness, limits);
            let played = player.start(recording.episode.seed, seat).and_then(|()| {
                boards.into_iter().try_for_each(|board| player.policy(&board).map(drop))
            });
            let _ = catch_fault(played)?;
            fuel += replaying + player.fuel().total;
            prints.extend(Some((number, player.printed())).filter(|it| !it.1.trim().is_empty()));
        }
        self.charge(fuel);
        Ok(prints)
    }
}
