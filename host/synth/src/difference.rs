//! Compares two policies on the episodes that both have played.

use std::collections::HashMap;

use roundpen_arena::{End, Episode};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Fewer can all point one way by chance, and then have no spread to warn of it.
const FEWEST_SAMPLES: u64 = 6;
/// The most that chance may explain of a loss that counts as clear.
const CLEAR: f64 = 0.01;

/// How one episode ended for a policy. Two nodes' results are a pair if seed and opponent agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeedResult {
    /// The seed that the game was given. With several players, the seat is `seed % players`.
    pub seed: u64,
    /// The league's member in the other seats, such as `mcts:100` or `node 3`. None outside a league.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opponent: Option<String>,
    /// In the game's own units. None after a failure, and where the step limit leaves none.
    pub reward: Option<f64>,
    /// Whether the policy, its opponent or the game failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
}

/// The mean difference between two policies' rewards on the same episodes, in the game's own units.
/// A failed episode counts as a whole range of rewards below the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Above 0 if the first policy earned more.
    pub mean: f64,
    /// The standard error of `mean`.
    pub error: f64,
    /// The episodes of each policy.
    pub episodes: u64,
    /// What the error rests on. With two players, a sample is an episode in each seat.
    pub samples: u64,
}

impl SeedResult {
    pub(crate) fn of(episode: &Episode) -> Self {
        let failed = matches!(episode.ending, End::Failed | End::Forfeited);
        Self {
            seed: episode.seed,
            opponent: episode.opponent.clone(),
            reward: episode.reward().filter(|_| !failed),
            failed,
        }
    }
}

/// What an episode is worth when these two are compared. `range` is what the game declares.
///
/// As in a score, an episode that was cut off counts as the lowest reward, and one that failed
/// as a whole range less. Where the game has no bounds, the rewards at hand set them. The lowest of
/// those may be a win, so an episode that was cut off then counts as half a range less.
pub(crate) fn valuation(
    sides: [&[SeedResult]; 2],
    range: [f64; 2],
) -> impl Fn(&SeedResult) -> f64 + use<> {
    let seen = || sides.into_iter().flatten().filter_map(|it| it.reward);
    let bound = |declared: f64, furthest: fn(f64, f64) -> f64| match declared.is_finite() {
        true => declared,
        false => seen().reduce(furthest).unwrap_or(0.0),
    };
    let (least, most) = (bound(range[0], f64::min), bound(range[1], f64::max));
    let width = if most > least { most - least } else { least.abs().max(1.0) };
    let cut_off = if range[0].is_finite() { least } else { least - width / 2.0 };
    move |it| it.reward.unwrap_or(if it.failed { least - width } else { cut_off })
}

/// The worst that befell a policy, from the least to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flaw {
    CutOff,
    Failure,
}

impl Flaw {
    /// One that no gain makes up for, because the game has no lowest reward to weigh it by.
    pub fn of(results: &[SeedResult], range: [f64; 2]) -> Option<Self> {
        let unrewarded = results.iter().filter(|it| it.reward.is_none() && !range[0].is_finite());
        unrewarded.map(|it| if it.failed { Self::Failure } else { Self::CutOff }).max()
    }
}

impl Difference {
    /// The first policy's rewards less the second's. `range` is what the game declares.
    ///
    /// Each `group` of seeds in a row against one opponent is one sample.
    pub(crate) fn between(
        first: &[SeedResult],
        second: &[SeedResult],
        range: [f64; 2],
        group: u64,
    ) -> Option<Self> {
        let value = valuation([first, second], range);
        let others: HashMap<_, _> =
            second.iter().map(|it| ((it.seed, &it.opponent), value(it))).collect();
        let start = first.iter().map(|it| it.seed).min()?;
        let gaps = Vec::from_iter(first.iter().filter_map(|it| {
            let gap = value(it) - others.get(&(it.seed, &it.opponent))?;
            Some((((it.seed - start) / group, &it.opponent), gap))
        }));
        let groups = gaps.chunk_by(|a, b| a.0 == b.0);
        let means = groups.map(|gaps| gaps.iter().map(|it| it.1).sum::<f64>() / gaps.len() as f64);
        Some(Self { episodes: gaps.len() as u64, ..Self::of(&Vec::from_iter(means))? })
    }

    /// From independent differences. One alone has no error, and gives none.
    pub(crate) fn of(gaps: &[f64]) -> Option<Self> {
        let count = gaps.len() as f64;
        let mean = gaps.iter().sum::<f64>() / count;
        let variance = gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let error = (variance / count).sqrt();
        let samples = gaps.len() as u64;
        error.is_finite().then_some(Self { mean, error, episodes: samples, samples })
    }

    /// The chance of a gain at least so large between equal policies, by Student's t.
    pub(crate) fn chance(&self) -> f64 {
        match StudentsT::new(0.0, 1.0, self.samples as f64 - 1.0) {
            Ok(_) if self.samples < FEWEST_SAMPLES || self.mean == 0.0 => 0.5,
            Ok(_) if self.error == 0.0 => f64::from(self.mean < 0.0),
            Ok(student) => student.sf(self.mean / self.error),
            Err(_) => 0.5,
        }
    }

    pub(crate) fn is_clear_loss(&self) -> bool {
        self.chance() > 1.0 - CLEAR
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    fn result(seed: u64, reward: Option<f64>, failed: bool) -> SeedResult {
        SeedResult { seed, opponent: None, reward, failed }
    }

    fn results(rewards: &[f64]) -> Vec<SeedResult> {
        (0..).zip(rewards).map(|(seed, &reward)| result(seed, Some(reward), false)).collect()
    }

    #[test]
    fn only_episodes_with_the_same_seed_and_opponent_are_paired() {
        let mut first = results(&[11.0, 22.0, 33.0, 900.0, 900.0]);
        first[3].opponent = Some("random".into());
        let second = results(&[10.0, 20.0, 30.0, 40.0]);
        let found = Difference::between(&first, &second, UNBOUNDED, 1).unwrap();
        assert_eq!((found.mean, found.error, found.episodes), (2.0, (1.0f64 / 3.0).sqrt(), 3));
    }

    #[test]
    fn an_opening_that_favours_one_seat_adds_no_error() {
        let (first, second) = (results(&[1.0; 4]), results(&[1.0, -1.0, -1.0, 1.0]));
        let found = Difference::between(&first, &second, UNBOUNDED, 2).unwrap();
        assert_eq!(found, Difference { mean: 1.0, error: 0.0, episodes: 4, samples: 2 });
    }

    #[test]
    fn a_failure_is_worse_than_the_step_limit_and_any_reward() {
        let played = results(&[-300.0, -100.0]);
        let mean = |failed, range| {
            let unfinished = [0, 1].map(|seed| result(seed, None, failed));
            Difference::between(&unfinished, &played, range, 1).unwrap().mean
        };
        assert_eq!([false, true].map(|failed| mean(failed, UNBOUNDED)), [-200.0, -300.0]);
        assert_eq!([false, true].map(|failed| mean(failed, [-500.0, 0.0])), [-300.0, -800.0]);
    }

    #[test]
    fn the_chance_of_a_gain_is_students() {
        // The 97.5% point with 19 degrees of freedom.
        let chance = Difference { mean: 2.093, error: 1.0, episodes: 40, samples: 20 }.chance();
        assert!((chance - 0.025).abs() < 1e-5, "{chance}");
        assert_eq!([2, 6].map(|n| Difference::of(&vec![1.0; n]).unwrap().chance()), [0.5, 0.0]);
    }
}
