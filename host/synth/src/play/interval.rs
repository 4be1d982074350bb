//! Means with their 95% confidence intervals.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

const QUANTILE: f64 = 0.975;
/// Beyond this Student's t changes only in its fifth digit, and gets hard to invert.
const MOST_FREEDOM: f64 = 1e5;

/// A measured mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean itself.
    pub value: f64,
    /// The ends of its 95% interval. One reward has none.
    pub interval: Option<[f64; 2]>,
}

/// A share, with Wilson's interval.
pub(super) fn share(hits: u64, trials: u64) -> Option<Estimate> {
    let (n, z) = (trials as f64, Normal::standard().inverse_cdf(QUANTILE));
    let value = hits as f64 / n;
    let centre = (value + z * z / (2.0 * n)) / (1.0 + z * z / n);
    let reach = z / (1.0 + z * z / n) * (value * (1.0 - value) / n + z * z / (4.0 * n * n)).sqrt();
    let low = if hits == 0 { 0.0 } else { centre - reach };
    let high = if hits == trials { 1.0 } else { centre + reach };
    (trials > 0).then_some(Estimate { value, interval: Some([low, high]) })
}

/// A running mean and spread, which stay exact where all values are alike.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    count: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Sample {
    pub fn push(&mut self, value: f64) {
        self.add(Self { count: 1.0, mean: value, squared_deviations: 0.0 });
    }

    pub fn add(&mut self, other: Self) {
        if other.count > 0.0 {
            let (gap, weight) = (other.mean - self.mean, other.count / (self.count + other.count));
            self.squared_deviations += other.squared_deviations + gap * gap * self.count * weight;
            self.mean += gap * weight;
            self.count += other.count;
        }
    }

    /// The mean with Student's interval, cut to the range that values can have.
    pub fn mean(&self, least: f64, most: f64) -> Option<Estimate> {
        let freedom = self.count - 1.0;
        let interval = StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM)).ok().map(|t| {
            let error = (self.squared_deviations / freedom / self.count).sqrt();
            let reach = t.inverse_cdf(QUANTILE) * error;
            [(self.mean - reach).max(least), (self.mean + reach).min(most)]
        });
        (self.count > 0.0).then_some(Estimate { value: self.mean, interval })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(estimate: Option<Estimate>) -> [f64; 2] {
        estimate.unwrap().interval.unwrap().map(|end| (end * 1e4).round() / 1e4)
    }

    #[test]
    fn shares_have_wilsons_interval() {
        assert_eq!(ends(share(81, 263)), [0.2553, 0.3662]);
        assert_eq!(ends(share(0, 20)), [0.0, 0.1611]);
        assert_eq!(share(0, 0), None);
    }

    #[test]
    fn means_have_students_interval_however_they_are_added_up() {
        let [mut first, mut second] = [Sample::default(); 2];
        assert_eq!(first.mean(0.0, 9.0), None);
        first.push(1.0);
        assert_eq!(first.mean(0.0, 9.0), Some(Estimate { value: 1.0, interval: None }));
        first.push(2.0);
        [3.0, 4.0, 5.0].into_iter().for_each(|value| second.push(value));
        first.add(second);
        // 3 ± 2.7764 · √(2.5 / 5)
        assert_eq!(ends(first.mean(0.0, 9.0)), [1.0368, 4.9632]);
        assert_eq!(ends(first.mean(2.0, 4.0)), [2.0, 4.0]);
        let many = Sample { count: 1e7, mean: 0.0, squared_deviations: 1e14 };
        assert_eq!(ends(many.mean(-9.0, 9.0)), [-1.96, 1.96]);
    }
}
