//! Thompson sampling over nodes, by the rule of REx (Tang et al. 2024).

use rand::Rng;
use rand_distr::{Beta, Distribution};

use crate::Node;

/// The weight of a heuristic that is a score.
const WEIGHT_OF_A_SCORE: f64 = 1.0;
/// The weight of one that is a rank. It takes some three refinements to make up for one place.
const WEIGHT_OF_A_RANK: f64 = 20.0;
/// What is left of the heuristic with each place down the ranking.
const DECAY: f64 = 0.8;

/// The number of the node to refine, given the best one's and each node's refinements so far.
///
/// Policies go by their rank, since their scores may all lie within a hundredth of each other.
pub(crate) fn choose(
    nodes: &[Node],
    best: usize,
    refinements: &[u32],
    rng: &mut impl Rng,
) -> usize {
    let rating = |node: &Node| node.challenge.filter(|_| node.score > 0.0).map(|it| it.rating);
    let ratings = Vec::from_iter(nodes.iter().map(rating));
    let (heuristics, weight) = match ratings[best] {
        Some(_) => (by_rank(&ratings, best), WEIGHT_OF_A_RANK),
        None => (nodes.iter().map(|node| node.score).collect(), WEIGHT_OF_A_SCORE),
    };
    pick(heuristics.into_iter().zip(refinements.iter().copied()), weight, rng)
}

/// A node with no rating cannot play, and gets 0. Of equal ones, the best and then the earlier lead.
fn by_rank(ratings: &[Option<f64>], best: usize) -> Vec<f64> {
    let mut ranking =
        Vec::from_iter((0..).zip(ratings).filter_map(|(it, rating)| Some((it, (*rating)?))));
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1).then((b.0 == best).cmp(&(a.0 == best))));
    let (mut heuristics, mut next) = (vec![0.0; ratings.len()], 1.0);
    for (node, _) in ranking {
        heuristics[node] = next;
        next *= DECAY;
    }
    heuristics[best] = 1.0;
    heuristics
}

/// The index of the highest draw, given each node's heuristic and its refinements so far.
fn pick(nodes: impl Iterator<Item = (f64, u32)>, weight: f64, rng: &mut impl Rng) -> usize {
    let draws = nodes.map(|(h, refinements)| {
        let beta = Beta::new(1.0 + weight * h, 1.0 + weight * (1.0 - h) + f64::from(refinements));
        beta.expect("a heuristic is from 0 to 1").sample(rng)
    });
    draws.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)).expect("a tree has a root").0
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Continuous, ContinuousCDF};

    use super::*;
    use crate::config::iteration_rng;

    const NODES: [(f64, u32); 5] = [(0.0, 0), (0.5, 0), (0.99, 0), (0.99, 3), (0.3, 8)];
    const DRAWS: u32 = 40_000;
    /// The 99.9% point of χ² with four degrees of freedom.
    const CRITICAL: f64 = 18.47;

    /// Each node's chance of the highest draw, by integrating the densities.
    fn chances(shape: impl Fn(f64, f64) -> (f64, f64)) -> Vec<f64> {
        const CELLS: u32 = 2000;
        let betas = NODES.map(|(h, n)| shape(h, f64::from(n)));
        let betas = betas.map(|(a, b)| statrs::distribution::Beta::new(a, b).unwrap());
        let wins_at = |node: usize, x: f64| {
            let others = (0..NODES.len()).filter(|other| *other != node);
            betas[node].pdf(x) * others.map(|other| betas[other].cdf(x)).product::<f64>()
        };
        let points = (0..CELLS).map(|cell| (f64::from(cell) + 0.5) / f64::from(CELLS));
        let chance = |node| points.clone().map(|x| wins_at(node, x) / f64::from(CELLS)).sum();
        (0..NODES.len()).map(chance).collect()
    }

    /// How often each node is refined in eight iterations that add none, over many searches.
    fn shares(ratings: &[Option<f64>], best: usize) -> Vec<f64> {
        let mut shares = vec![0.0; ratings.len()];
        for search in 0..500 {
            let mut refinements = vec![0; ratings.len()];
            for iteration in 1..=8 {
                let arms = by_rank(ratings, best).into_iter().zip(refinements.clone());
                let node = pick(arms, WEIGHT_OF_A_RANK, &mut iteration_rng(search, iteration));
                refinements[node] += 1;
                shares[node] += 1.0 / 4000.0;
            }
        }
        shares
    }

    #[test]
    fn better_policies_are_refined_more_often_however_close_the_ratings_are() {
        let ratings = |scale: f64| {
            [None, Some(1.0), Some(4.0), Some(2.0), Some(3.0)].map(|it| Some(it? * scale - 200.0))
        };
        let found = shares(&ratings(1e-6), 2);
        assert_eq!(found, shares(&ratings(1e6), 2));
        assert!([0, 1, 3, 4, 2].map(|node| found[node]).is_sorted(), "{found:?}");
        assert!(found[2] > 0.6 && found[4] > 0.1 && found[0] < 0.001, "{found:?}");
    }

    #[test]
    fn choices_match_the_beta_rule_and_not_its_neighbours() {
        let mut counts = [0.0; 5];
        (1..=DRAWS).for_each(|number| {
            counts[pick(NODES.into_iter(), WEIGHT_OF_A_SCORE, &mut iteration_rng(7, number))] += 1.0
        });
        let chi_squared = |chances: Vec<f64>| -> f64 {
            let expected = chances.iter().map(|chance| chance * f64::from(DRAWS));
            expected.zip(counts).map(|(expected, seen)| (seen - expected).powi(2) / expected).sum()
        };
        let fit = chi_squared(chances(|h, n| (1.0 + h, 2.0 - h + n)));
        assert!(fit < CRITICAL, "{fit} for {counts:?}");
        assert!(chi_squared(chances(|h, n| (1.0 + 1.2 * h, 2.2 - 1.2 * h + n))) > CRITICAL);
        assert!(chi_squared(chances(|h, n| (1.0 + h, 2.0 - h + 0.8 * n))) > CRITICAL);
    }
}
