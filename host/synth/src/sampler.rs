//! Thompson sampling over nodes, by the rule of REx (Tang et al. 2024).

use rand::Rng;
use rand_distr::{Beta, Distribution};

/// The weight of a node's heuristic.
const C: f64 = 1.0;

/// The index of the highest draw, given each node's heuristic and its refinements so far.
pub(crate) fn pick(nodes: impl Iterator<Item = (f64, u32)>, rng: &mut impl Rng) -> usize {
    let draws = nodes.map(|(h, refinements)| {
        let beta = Beta::new(1.0 + C * h, 1.0 + C * (1.0 - h) + f64::from(refinements));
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

    #[test]
    fn choices_match_the_beta_rule_and_not_its_neighbours() {
        let mut counts = [0.0; 5];
        (1..=DRAWS).for_each(|number| {
            counts[pick(NODES.into_iter(), &mut iteration_rng(7, number))] += 1.0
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
