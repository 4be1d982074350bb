//! Elo ratings from the results of pairs of players, by the Bradley-Terry model.

use crate::Estimate;
use crate::estimate::normal_quantile;

/// 400 points stand for odds of ten to one.
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Each pair counts as having drawn once more, so that winning every match gives a finite rating.
const PRIOR_DRAWS: f64 = 1.0;
const NEWTON_STEPS: usize = 100;
const TOLERANCE: f64 = 1e-9;

/// How two players fared against each other.
#[derive(Clone, Copy, Debug)]
pub struct PairResult {
    /// Their numbers, counted from 0.
    pub players: [usize; 2],
    /// The first one's share of the points, where a draw is half a point.
    pub share: f64,
    /// The number of independent matches that this rests on.
    pub matches: f64,
}

/// Each player's rating and its 95% interval. The mean rating of the anchors is 0, or of all
/// players if there is no anchor. None unless the results link every player to every other.
pub fn elo_ratings(is_anchor: &[bool], results: &[PairResult]) -> Option<Vec<Estimate>> {
    let count = is_anchor.len();
    let mut strengths = vec![0.0; count];
    let mut covariance = Vec::new();
    for _ in 0..NEWTON_STEPS {
        let (gradient, information) = derivatives(&strengths, results);
        covariance = inverse(information)?;
        let steps: Vec<_> = covariance.iter().map(|row| dot(row, &gradient)).collect();
        let longest = steps.iter().fold(0.0, |most, it| it.abs().max(most));
        // A full step can overshoot where one player wins nearly everything.
        strengths.iter_mut().zip(steps).for_each(|(it, step)| *it += step / longest.max(1.0));
        if longest < TOLERANCE {
            break;
        }
    }
    let is_anchor = |player: usize| is_anchor[player] || !is_anchor.contains(&true);
    let anchors = (0..count).filter(|&it| is_anchor(it)).count() as f64;
    let ratings = (0..count).map(|player| {
        let weight = |other| f64::from(other == player) - f64::from(is_anchor(other)) / anchors;
        let contrast: Vec<_> = (0..count).map(weight).collect();
        let variance: f64 =
            covariance.iter().zip(&contrast).map(|(row, it)| it * dot(row, &contrast)).sum();
        let (value, reach) = (dot(&contrast, &strengths), normal_quantile() * variance.sqrt());
        Estimate { value, interval: Some([value - reach, value + reach]) }
            .map(|logit| logit * ELO_PER_LOGIT)
    });
    Some(ratings.collect())
}

/// The gradient of the log-likelihood, and the Fisher information.
fn derivatives(strengths: &[f64], results: &[PairResult]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let count = strengths.len();
    // Results fix only differences. Ones everywhere fix the sum too, and change no difference.
    let (mut gradient, mut information) = (vec![0.0; count], vec![vec![1.0; count]; count]);
    for &PairResult { players: [a, b], share, matches } in results {
        let (points, matches) = (share * matches + PRIOR_DRAWS / 2.0, matches + PRIOR_DRAWS);
        let expected = 1.0 / (1.0 + (strengths[b] - strengths[a]).exp());
        let (surplus, weight) =
            (points - matches * expected, matches * expected * (1.0 - expected));
        for (own, other, surplus) in [(a, b, surplus), (b, a, -surplus)] {
            gradient[own] += surplus;
            information[own][own] += weight;
            information[own][other] -= weight;
        }
    }
    (gradient, information)
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// By Gauss-Jordan elimination in place. None unless the symmetric matrix is positive definite.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    for at in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[at]);
        let pivot = Some(std::mem::replace(&mut pivot_row[at], 1.0)).filter(|it| *it > 1e-7)?;
        pivot_row.iter_mut().for_each(|it| *it /= pivot);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&pivot_row).for_each(|(it, part)| *it -= factor * part);
        }
        matrix[at] = pivot_row;
    }
    Some(matrix)
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn pair(players: [usize; 2], share: f64, matches: f64) -> PairResult {
        PairResult { players, share, matches }
    }

    #[test]
    fn two_players_differ_by_their_odds_with_the_binomial_error() {
        // With the added draw, 75 points of 100.
        let ratings = elo_ratings(&[false, true], &[pair([0, 1], 74.5 / 99.0, 99.0)]).unwrap();
        let (elo, reach) = (400.0 * 3f64.log10(), 1.96 * ELO_PER_LOGIT / 18.75f64.sqrt());
        assert!((ratings[0].value - elo).abs() < 1e-6 && ratings[1].value == 0.0);
        assert!((ratings[0].interval.unwrap()[1] - elo - reach).abs() < 0.01);
    }

    #[test]
    fn a_cycle_is_level_a_sweep_is_finite_and_strangers_have_no_ratings() {
        let cycle = [[0, 1], [1, 2], [2, 0]].map(|it| pair(it, 1.0, 40.0));
        assert!(elo_ratings(&[true; 3], &cycle).unwrap().iter().all(|it| it.value.abs() < 1e-6));
        let sweep = [[0, 1], [1, 2], [0, 2]].map(|it| pair(it, 1.0, 1e6));
        let ratings = elo_ratings(&[true; 3], &sweep).unwrap();
        assert!((2000.0..3000.0).contains(&ratings[0].value) && ratings[1].value.abs() < 1e-3);
        assert_eq!(
            elo_ratings(&[true; 4], &[pair([0, 1], 0.5, 9.0), pair([2, 3], 0.5, 9.0)]),
            None
        );
    }

    #[test]
    fn intervals_hold_the_true_rating_about_95_times_in_100() {
        let (truth, mut rng) = ([-250.0, -50.0, 0.0, 300.0], Xoshiro256PlusPlus::seed_from_u64(0));
        let mut held = 0;
        for _ in 0..500 {
            let results = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]].map(|[a, b]| {
                let chance = 1.0 / (1.0 + 10f64.powf((truth[b] - truth[a]) / 400.0));
                let wins = (0..40).filter(|_| rng.random_bool(chance)).count();
                pair([a, b], wins as f64 / 40.0, 40.0)
            });
            let ratings = elo_ratings(&[true; 4], &results).unwrap();
            let ends = ratings.iter().map(|it| it.interval.unwrap()).zip(truth);
            held += ends.filter(|([low, high], elo)| (low..=high).contains(&elo)).count();
        }
        assert!((1860..=1950).contains(&held), "{held} of 2000");
    }
}
