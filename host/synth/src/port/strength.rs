//! Whether a policy's port is no weaker than its original: a test of non-inferiority.
//!
//! The port has the burden of proof. Too few episodes show nothing, and so do not pass it.

use std::collections::HashMap;
use std::sync::Arc;

use roundpen_arena::{
    Description, End, Episode, Harness, HostError, Openings, Plan, Policy, Series,
};

use super::speed::turns_of;
use super::{Candidate, Original, PairedRewards, PortCheck, fails, is_failed_play};
use crate::excerpt::quoted;
use crate::league::{League, Lineup};
use crate::race::Runner;
use crate::runner::PolicyRunner;
use crate::{Difference, SeedResult};

/// The loss that must be ruled out, in standard deviations of the original's rewards.
const MARGIN: f64 = 0.2;
/// The most that chance may explain of a result above that loss, at each of the few looks.
const SIGNIFICANCE: f64 = 0.01;
const OWN_EPISODES: u64 = 20;
/// The first batch on fresh seeds, which is enough if the two make the same moves throughout.
const FEWEST_EPISODES: u64 = 40;
/// The fewest if they do not. Equal rewards in fewer could hide a rare win of the original's.
const FEWEST_IF_MOVES_DIFFER: u64 = 160;
const MOST_EPISODES: u64 = 2560;
/// How many times a race's fuel an undecided comparison may burn.
const PATIENCE: u64 = 50;

impl PairedRewards {
    /// `pairs` has the original's episode first.
    fn of(pairs: &[[&Episode; 2]], game: &Description, group: &Group) -> Option<Self> {
        let [original, port] =
            [0, 1].map(|side| Vec::from_iter(pairs.iter().map(|it| SeedResult::of(it[side]))));
        let rewards = Vec::from_iter(original.iter().filter_map(|it| it.reward));
        let spread =
            Difference::of(&rewards).map_or(0.0, |it| it.error * (it.episodes as f64).sqrt());
        let range = [game.min_reward, game.max_reward];
        Some(Self {
            head_to_head: group.head_to_head,
            own_start: group.own_start,
            difference: Difference::between(&port, &original, range, game.players.into())?,
            margin: MARGIN * spread,
            same_moves: pairs.iter().all(|[a, b]| a.trail.is_some() && a.trail == b.trail),
        })
    }

    fn is_no_weaker(&self) -> bool {
        let Difference { mean, error, episodes, .. } = self.difference;
        let above_margin = Difference { mean: mean + self.margin, ..self.difference };
        let is_shown = error == 0.0 && mean >= 0.0 || above_margin.chance() <= SIGNIFICANCE;
        is_shown
            && episodes >= if self.same_moves { FEWEST_EPISODES } else { FEWEST_IF_MOVES_DIFFER }
    }

    fn shortfall(&self) -> Option<String> {
        let Difference { mean, error, episodes, .. } = self.difference;
        let against = if self.head_to_head { " against the original" } else { "" };
        let start = if self.own_start { " from the game's own start" } else { "" };
        let figures =
            format!("{mean:+.4} ± {error:.4} in reward over {episodes} episodes{against}{start}");
        if self.difference.is_clear_loss() {
            Some(format!("the port is weaker than the original: {figures}"))
        } else {
            let margin = self.margin;
            let doubt =
                format!("the port may be weaker than the original by {margin:.4}: {figures}");
            (!self.is_no_weaker()).then_some(doubt)
        }
    }
}

/// Opponents against which the two are compared.
#[derive(Clone)]
struct Group {
    lineup: Lineup,
    plan: Plan,
    head_to_head: bool,
    own_start: bool,
}

impl Group {
    fn always_has_openings(&self) -> bool {
        self.lineup.opponents.iter().all(|it| match self.plan.openings {
            Openings::Auto => it.openings == Some(Openings::Always),
            openings => openings == Openings::Always && it.player.is_some(),
        })
    }
}

impl Original<'_> {
    /// One series for each opponent of each group.
    pub(super) fn play_own_episodes(
        &self,
        plan: &Plan,
        league: Option<&League>,
    ) -> Result<Vec<Series>, HostError> {
        let mut all = Vec::new();
        for Group { lineup, plan, .. } in self.groups(plan, league)? {
            let mut runner = PolicyRunner::new(&self.harness, self.game, plan, &lineup);
            runner.play_to(lineup.round(OWN_EPISODES))?;
            all.extend(runner.opponents().map(|(_, series)| series.clone()));
        }
        Ok(all)
    }

    /// Returns why the port is not accepted, if it is not.
    pub(super) fn compare_strength(
        &self,
        port: &Harness,
        Candidate { league, fresh_seed, .. }: Candidate<'_>,
        plan: &Plan,
        check: &mut PortCheck,
    ) -> Result<Option<String>, HostError> {
        let (groups, mut own) = (self.groups(plan, league)?, &self.own[..]);
        for group @ Group { lineup, plan, .. } in &groups {
            let mut runner = PolicyRunner::new(port, self.game, plan.clone(), lineup);
            runner.play_to(lineup.round(OWN_EPISODES))?;
            let played =
                own.split_off(..lineup.opponents.len()).expect("each opponent has a series");
            let pairs = pairs(played.iter(), &runner);
            self.note_first_differences(&pairs, check)?;
            let rewards = PairedRewards::of(&pairs, self.game.description(), group);
            if let Some(rewards) = rewards.filter(|it| it.difference.is_clear_loss()) {
                check.rewards = vec![rewards];
                return Ok(check.rewards[0].shortfall());
            }
        }
        for group in &groups {
            let rewards = match self.compare_on_fresh_seeds(port, group, fresh_seed)? {
                Ok(rewards) => rewards,
                Err(why) => return Ok(Some(why)),
            };
            check.rewards.push(rewards.clone());
            if let Some(why) = rewards.shortfall() {
                return Ok(Some(why));
            }
        }
        Ok(None)
    }

    /// Two policies may both always beat a weak opponent, so with several players they meet too.
    /// A model is no opponent here: it would cost calls, and does not play a seed twice alike.
    fn groups(&self, plan: &Plan, league: Option<&League>) -> Result<Vec<Group>, HostError> {
        let mut lineups = Vec::from_iter(league.map(|it| (it.test_lineup(), false)));
        lineups.retain(|(lineup, _)| lineup.computes());
        if self.game.description().players > 1 {
            let rival = Arc::new(Policy { harness: self.harness.clone(), limits: plan.limits });
            let league = League::new(self.game, plan, vec![("the original".into(), rival)])?;
            lineups.push((league.lineup(), true));
        }
        let group = |(lineup, head_to_head): (Lineup, bool)| {
            // Left to itself, each side would get openings only if its own episodes repeat.
            let is_undecided =
                plan.openings == Openings::Auto && lineup.opponents[0].openings.is_none();
            let openings = if is_undecided { Openings::Always } else { plan.openings };
            Group {
                lineup,
                head_to_head,
                own_start: false,
                plan: Plan { openings, plain_round: false, ..plan.clone() },
            }
        };
        let mut groups = Vec::from_iter(lineups.into_iter().map(group));
        // Random openings would hide the loss of the original's own first moves.
        if groups.iter().all(Group::always_has_openings) {
            groups.extend(groups.clone().into_iter().map(|it| Group {
                plan: Plan { openings: Openings::Never, ..it.plan },
                own_start: true,
                ..it
            }));
        }
        Ok(groups)
    }

    /// The inner error says why the rewards cannot speak for the port.
    fn compare_on_fresh_seeds(
        &self,
        port: &Harness,
        group @ Group { lineup, plan, .. }: &Group,
        seed: u64,
    ) -> Result<Result<PairedRewards, String>, HostError> {
        let plan = Plan { seed, ..plan.clone() };
        let mut sides =
            [&self.harness, port].map(|it| PolicyRunner::new(it, self.game, plan.clone(), lineup));
        let mut episodes = lineup.round(FEWEST_EPISODES);
        loop {
            sides.iter_mut().try_for_each(|side| side.play_to(episodes))?;
            let [original, port] = &sides;
            let pairs = pairs(original.opponents().map(|it| it.1), port);
            if let Some([_, failed]) = pairs.iter().find(|[_, it]| it.ending == End::Failed) {
                let mut failures = port.report(|_| true).failures;
                failures.retain(is_failed_play);
                let failure = failures.iter().find(|it| it.seed == failed.seed);
                return Ok(Err(failure.map_or("the port fails on fresh seeds".into(), fails)));
            }
            let Some(rewards) = PairedRewards::of(&pairs, self.game.description(), group) else {
                return Ok(Err("too few episodes were played out to compare the port".into()));
            };
            // While episodes are cheap it plays on, since more of them show a smaller loss.
            let spent = original.effort().saturating_add(port.effort());
            let fuel = self.fuel.saturating_mul(if rewards.is_no_weaker() { 1 } else { PATIENCE });
            let is_due = episodes < FEWEST_IF_MOVES_DIFFER && !rewards.is_no_weaker();
            if rewards.difference.is_clear_loss()
                || episodes >= MOST_EPISODES
                || spent >= fuel && !is_due
            {
                return Ok(Ok(rewards));
            }
            episodes *= 2;
        }
    }

    /// Notes where the two first part in the episodes that the port lost most in.
    fn note_first_differences(
        &self,
        pairs: &[[&Episode; 2]],
        check: &mut PortCheck,
    ) -> Result<(), HostError> {
        let loss = |[a, b]: &[&Episode; 2]| a.reward().zip(b.reward()).map_or(0.0, |(a, b)| a - b);
        let mut pairs = pairs.to_vec();
        pairs.sort_by(|a, b| loss(b).total_cmp(&loss(a)));
        for [original, port] in pairs {
            let (Some(wanted), Some(given)) = (&original.trail, &port.trail) else { continue };
            let Some(step) = wanted.iter().zip(given).position(|(a, b)| a != b) else { continue };
            let turns = turns_of(self.game, original)?;
            let is_own = |player| original.seat.is_none_or(|seat| seat == player);
            if let Some(turn) = turns.get(step).filter(|turn| is_own(turn.player)) {
                let plays = [wanted, given].map(|trail| format!("plays {}", quoted(&trail[step])));
                check.note(&turn.observation, "policy(board)".into(), plays);
            }
        }
        Ok(())
    }
}

/// The episodes of both with the same seed and opponent, the original's first. Those that the
/// original failed in are left out, or a slow original would make room for a weak port.
fn pairs<'e>(
    original: impl Iterator<Item = &'e Series>,
    port: &'e PolicyRunner<'_>,
) -> Vec<[&'e Episode; 2]> {
    let mut pairs = Vec::new();
    for (original, (_, port)) in original.zip(port.opponents()) {
        let by_seed = HashMap::<_, _>::from_iter(port.episodes().iter().map(|it| (it.seed, it)));
        pairs.extend(
            original.episodes().iter().filter_map(|it| Some([it, *by_seed.get(&it.seed)?])),
        );
    }
    pairs.retain(|[original, port]| {
        matches!(original.ending, End::Finished | End::Capped) && port.ending != End::Forfeited
    });
    pairs
}
