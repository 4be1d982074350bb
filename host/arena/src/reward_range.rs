//! What follows from a game's range of rewards, either end of which may be infinite.

use serde::{Deserialize, Serialize};

use crate::{Description, Estimate, Sample};

/// With this, rewards of 1, 100 and 10,000 score 0.79, 0.88 and 0.92.
const HALF_SATURATION: f64 = 5.0;

/// A game's lowest and highest reward. JSON has no infinity, so a missing end is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RewardRange(Option<f64>, Option<f64>);

impl RewardRange {
    /// The range that a game declares.
    pub fn of(game: &Description) -> Self {
        let end = |reward: f64| reward.is_finite().then_some(reward);
        Self(end(game.min_reward), end(game.max_reward))
    }

    /// Whether it has both ends.
    pub fn is_bounded(self) -> bool {
        self.0.is_some() && self.1.is_some()
    }

    /// The score of a reward, from 0.5 to 1. It rises with the reward: in a straight line if the
    /// range is bounded, and else ever more slowly, without reaching either end.
    pub fn score(self, reward: f64) -> f64 {
        match self {
            Self(Some(least), Some(most)) => 0.5 + 0.5 * (reward - least) / (most - least),
            _ => 0.75 + 0.25 * reward.asinh() / (HALF_SATURATION + reward.asinh().abs()),
        }
    }

    /// The rewards of an episode that the game did not end. An offender gets the lowest, and the
    /// others the highest. With no offender, a lone player gets the lowest and several players
    /// draw. None if that takes an end that the range lacks.
    pub(crate) fn default_rewards(self, players: u32, offender: Option<u32>) -> Option<Vec<f64>> {
        let reward = |seat| match offender {
            _ if players == 1 || offender == Some(seat) => self.0,
            Some(_) => self.1,
            None => Some(self.0?.midpoint(self.1?)),
        };
        (0..players).map(reward).collect()
    }

    fn ends(self) -> [f64; 2] {
        [self.0.unwrap_or(f64::NEG_INFINITY), self.1.unwrap_or(f64::INFINITY)]
    }
}

/// One player's rewards over some episodes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RewardSample {
    rewards: Sample,
    /// Episodes that would earn the lowest reward, in a game that has none.
    failures: u64,
}

impl RewardSample {
    /// Takes in an episode. Without a reward, it counts only if the player `failed` in it.
    pub fn push(&mut self, reward: Option<f64>, failed: bool) {
        match reward {
            Some(reward) => self.rewards.push(reward),
            None => self.failures += u64::from(failed),
        }
    }

    /// Takes in all of another's episodes.
    pub fn add(&mut self, other: Self) {
        self.rewards.add(other.rewards);
        self.failures += other.failures;
    }

    /// The number of episodes with a reward.
    pub fn count(&self) -> u64 {
        self.rewards.count()
    }

    /// None after a failure that has no reward. Any number in its place, and leaving it out too,
    /// would let a player raise its mean by failing where it does badly.
    pub fn mean(&self, distinct: u64, range: RewardRange) -> Option<Estimate> {
        self.rewards.mean(distinct, range.ends()).filter(|_| self.failures == 0)
    }

    /// What there is to say where failures leave no [`mean`](Self::mean).
    pub fn unrewarded(&self, distinct: u64, range: RewardRange) -> Option<Unrewarded> {
        let mean_of_others = self.rewards.mean(distinct, range.ends());
        (self.failures > 0).then_some(Unrewarded { episodes: self.failures, mean_of_others })
    }
}

/// Episodes that would earn the lowest reward, in a game that has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unrewarded {
    /// How many there were.
    pub episodes: u64,
    /// The mean reward of the episodes that have one. It ranks no players.
    pub mean_of_others: Option<Estimate>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unbounded_scores_rise_with_the_reward_and_stay_between_a_half_and_one() {
        let rewards = [-1e12, -200.0, -199.9, -1.0, 0.0, 1e-6, 499.9, 500.0, 1e12];
        let scores = rewards.map(|it| RewardRange::default().score(it));
        assert!(scores.is_sorted_by(|a, b| a < b) && scores[0] > 0.5 && scores[8] < 1.0);
        let rounded =
            [1.0, 100.0, 1e4].map(|it| (RewardRange::default().score(it) * 100.0).round());
        assert_eq!(rounded, [79.0, 88.0, 92.0]);
    }

    #[test]
    fn default_rewards_need_only_the_ends_that_they_pay() {
        let from_zero = RewardRange(Some(0.0), None);
        assert_eq!(from_zero.default_rewards(1, Some(0)), Some(vec![0.0]));
        assert_eq!(from_zero.default_rewards(2, Some(0)), None);
        assert_eq!(from_zero.default_rewards(2, None), None);
    }
}
