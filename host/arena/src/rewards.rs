//! How an evaluation's episodes ended, and what they earned.

use std::collections::{BTreeMap, HashSet};

use roundpen_sandbox::HostError;
use serde::{Deserialize, Serialize};

use crate::{
    Description, End, Episode, Estimate, Fingerprint, Openings, Plan, RewardRange, RewardSample,
    Sample, Unrewarded,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rewards {
    pub episodes: u64,
    pub finished: u64,
    pub capped: u64,
    pub forfeited: u64,
    pub with_openings: bool,
    /// The lowest seed that the opponent forfeited, and why it did.
    pub first_forfeit: Option<(u64, String)>,
    /// Whether the opponent ever forfeited before the harness had moved.
    forfeited_unprovoked: bool,
    /// None until an episode has been counted.
    scale: Option<Scale>,
    rewards: RewardSample,
    /// In an unbounded game, 0 for each failed episode and 0.5 for any other.
    policy_scores: Sample,
    /// The fingerprints of the episodes in `rewards`.
    distinct: HashSet<Fingerprint>,
    /// The plan's first episodes by their numbers, while openings may still be called for.
    first: BTreeMap<u64, Fingerprint>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Scale {
    range: RewardRange,
    players: u32,
    self_play: bool,
}

/// What the figures need to know of an episode, beyond what a report lists.
pub(crate) struct EpisodeFacts {
    pub fingerprint: Fingerprint,
    /// Whether it was cut off with fewer steps than the limit, since its rollout had used the rest.
    pub cut_short: bool,
    /// Whether the way that it ended gives the harness the lowest reward.
    pub earns_lowest: bool,
    pub harness_moved: bool,
}

impl Rewards {
    pub fn count(
        &mut self,
        episode: &Episode,
        facts: &EpisodeFacts,
        game: &Description,
        plan: &Plan,
    ) {
        let (players, range) = (game.players, RewardRange::of(game));
        let self_play = players > 1 && episode.seat.is_none();
        self.scale = Some(Scale { range, players, self_play });
        self.episodes += 1;
        self.finished += u64::from(episode.ending == End::Finished);
        self.capped += u64::from(episode.ending == End::Capped);
        self.with_openings |= !episode.opening.is_empty();
        if episode.ending == End::Forfeited {
            self.forfeited += 1;
            self.forfeited_unprovoked |= !facts.harness_moved;
            let why = || (episode.seed, episode.reason.clone().unwrap_or_default());
            self.first_forfeit.get_or_insert_with(why);
        }

        let reward = episode.reward();
        let seat = episode.seat.unwrap_or(0) as usize;
        let fingerprint = facts.fingerprint.with_rewards(episode.rewards.as_deref()).in_seat(seat);
        if !facts.cut_short {
            self.rewards.push(reward, facts.earns_lowest);
            self.distinct.extend(reward.map(|_| fingerprint));
        }
        self.policy_scores.push(match (episode.ending, reward) {
            (End::Failed, _) => 0.0,
            (End::Forfeited, _) if plan.strict => 0.0,
            (_, None) if facts.earns_lowest && !facts.cut_short => 0.0,
            (_, Some(reward)) if range.is_bounded() => range.score(reward),
            _ => 0.5,
        });
        let number = episode.seed - plan.seed;
        if plan.openings_in_effect() == Openings::Auto
            && number < u64::from(Openings::CHECKS[1] * players)
        {
            self.first.insert(number, fingerprint);
        }
    }

    pub fn add(&mut self, other: Self) {
        self.episodes += other.episodes;
        self.finished += other.finished;
        self.capped += other.capped;
        self.forfeited += other.forfeited;
        self.with_openings |= other.with_openings;
        self.first_forfeit = self.first_forfeit.take().into_iter().chain(other.first_forfeit).min();
        self.forfeited_unprovoked |= other.forfeited_unprovoked;
        self.scale = self.scale.or(other.scale);
        self.rewards.add(other.rewards);
        self.policy_scores.add(other.policy_scores);
        self.distinct.extend(other.distinct);
    }

    /// Whether episodes repeat. Never after a failure or forfeit, which openings might hide.
    pub fn need_openings<'a>(rollouts: impl Iterator<Item = &'a Self> + Clone) -> bool {
        if rollouts.clone().any(|it| it.finished + it.capped < it.episodes) {
            return false;
        }
        let numbered: BTreeMap<_, _> = rollouts.clone().flat_map(|it| &it.first).collect();
        let in_a_row = (0..).map_while(|number| numbered.get(&number).map(|it| **it));
        let mut scales = rollouts.filter_map(|it| it.scale);
        let first: Vec<_> = in_a_row.collect();
        scales.next().is_some_and(|scale| Openings::are_needed(&first, scale.players))
    }

    /// Refuses a run that says nothing about the harness, because the opponent never played on.
    pub fn check_opponent(&self, plan: &Plan) -> Result<(), HostError> {
        // Unless episodes are fixed, each rollout's last one is cut off wherever it stands.
        let cut_off = if plan.episodes.is_none() { self.capped.min(self.forfeited) } else { 0 };
        // A candidate that makes the opponent crash must get a score, and not end the search.
        let may_be_provoked = plan.strict && !self.forfeited_unprovoked;
        match &self.first_forfeit {
            Some((seed, why))
                if self.forfeited + cut_off == self.episodes
                    && plan.replay.is_none()
                    && !may_be_provoked =>
            {
                let what = format!("the opponent forfeited every episode, first with seed {seed}");
                Err(HostError::because(what, why))
            }
            _ => Ok(()),
        }
    }

    pub fn is_self_play(&self) -> bool {
        self.scale.is_some_and(|scale| scale.self_play)
    }

    pub fn scored(&self) -> u64 {
        self.rewards.count()
    }

    pub fn distinct(&self) -> u64 {
        self.distinct.len() as u64
    }

    pub fn mean_reward(&self) -> Option<Estimate> {
        self.rewards.mean(self.distinct(), self.scale.filter(|it| !it.self_play)?.range)
    }

    pub fn unrewarded(&self) -> Option<Unrewarded> {
        self.rewards.unrewarded(self.distinct(), self.scale.filter(|it| !it.self_play)?.range)
    }

    /// In an unbounded game the mean reward is scored, and not each episode, since a mean of
    /// curved scores would rank policies otherwise than their mean rewards do. With any failure,
    /// the score is below 0.5, and so below that of every policy without one.
    pub fn policy_score(&self) -> Option<Estimate> {
        let range = self.scale.filter(|it| !it.self_play)?.range;
        let most = if range.is_bounded() { 1.0 } else { 0.5 };
        let by_episode = self.policy_scores.mean(self.distinct().max(1), [0.0, most])?;
        match self.mean_reward().filter(|_| !range.is_bounded() && by_episode.value == most) {
            Some(mean) => Some(mean.map(|reward| range.score(reward))),
            None => Some(by_episode),
        }
    }
}
