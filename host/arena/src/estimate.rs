//! Means with their 95% confidence intervals.
//!
//! A repeated episode counts in a mean, but is no further evidence. So each interval is as wide
//! as it would be for the distinct episodes alone.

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
    /// The ends of its 95% interval. A stored run may lack it.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// A share with Wilson's interval, from trials of which `distinct` differ.
    pub fn share(hits: u64, trials: u64, distinct: u64) -> Option<Self> {
        let value = hits as f64 / trials as f64;
        (trials > 0).then(|| Self { value, interval: Some(wilson(value, distinct)) })
    }

    /// The same estimate on another scale, which `rising` leads to.
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), interval: self.interval.map(|ends| ends.map(&rising)) }
    }

    /// The mean of independent estimates, each of which counts once.
    pub fn mean(parts: &[Self]) -> Option<Self> {
        let count = parts.len() as f64;
        let value = parts.iter().map(|part| part.value).sum::<f64>() / count;
        // Each side by itself, since an interval near the end of a range is lopsided.
        let reach = |side: usize| {
            let squares = parts.iter().map(|it| Some((it.interval?[side] - it.value).powi(2)));
            Some(squares.sum::<Option<f64>>()?.sqrt() / count)
        };
        let interval = reach(0).zip(reach(1)).map(|(down, up)| [value - down, value + up]);
        (count > 0.0).then_some(Self { value, interval })
    }
}

/// How many standard errors a 95% interval reaches to each side.
pub(crate) fn normal_quantile() -> f64 {
    Normal::standard().inverse_cdf(QUANTILE)
}

fn wilson(share: f64, trials: u64) -> [f64; 2] {
    let (n, z) = (trials as f64, normal_quantile());
    let centre = (share + z * z / (2.0 * n)) / (1.0 + z * z / n);
    let reach = z / (1.0 + z * z / n) * (share * (1.0 - share) / n + z * z / (4.0 * n * n)).sqrt();
    let low = if share == 0.0 { 0.0 } else { centre - reach };
    [low, if share == 1.0 { 1.0 } else { centre + reach }]
}

/// A running mean and spread, which stay exact where all values are alike.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    count: u64,
    sum: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Sample {
    /// Takes in one value.
    pub fn push(&mut self, value: f64) {
        self.add(Self { count: 1, sum: value, mean: value, squared_deviations: 0.0 });
    }

    /// Takes in all of another's values.
    pub fn add(&mut self, other: Self) {
        if other.count > 0 {
            let weight = other.count as f64 / (self.count + other.count) as f64;
            let gap = other.mean - self.mean;
            self.squared_deviations +=
                other.squared_deviations + gap * gap * self.count as f64 * weight;
            self.mean += gap * weight;
            self.sum += other.sum;
            self.count += other.count;
        }
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean of values from `distinct` episodes, with an interval within the values' range.
    pub fn mean(&self, distinct: u64, [least, most]: [f64; 2]) -> Option<Estimate> {
        if self.count == 0 {
            return None;
        }
        let freedom = distinct as f64 - 1.0;
        let has_spread = self.squared_deviations > 0.0;
        let value = if has_spread { self.sum / self.count as f64 } else { self.mean };
        let student = StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM)).map_or(0.0, |t| {
            t.inverse_cdf(QUANTILE) * (self.squared_deviations / self.count as f64 / freedom).sqrt()
        });
        // However little the values differ, a share of outcomes may have gone unseen, and could
        // lie at either end of the range.
        let unseen = wilson(0.0, distinct)[1];
        let reach = |room: f64| match room.is_finite() {
            true => student.max(unseen * room).min(room),
            false => student,
        };
        let ends = [value - reach(value - least), value + reach(most - value)];
        // Without a range, only the spread bounds the interval, and one episode shows none.
        let is_known = distinct > 1 || (most - least).is_finite();
        Some(Estimate { value, interval: is_known.then_some(ends) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(estimate: Option<Estimate>) -> [f64; 2] {
        estimate.unwrap().interval.unwrap().map(|end| (end * 1e4).round() / 1e4)
    }

    fn sample(values: &[f64]) -> Sample {
        let mut sample = Sample::default();
        values.iter().for_each(|&value| sample.push(value));
        sample
    }

    #[test]
    fn shares_have_wilsons_interval() {
        assert_eq!(ends(Estimate::share(81, 263, 263)), [0.2553, 0.3662]);
        assert_eq!(ends(Estimate::share(0, 20, 20)), [0.0, 0.1611]);
        assert_eq!(Estimate::share(0, 0, 0), None);
    }

    #[test]
    fn means_have_students_interval_however_they_are_added_up() {
        assert_eq!(sample(&[]).mean(0, [0.0, 9.0]), None);
        let mut all = sample(&[1.0, 2.0]);
        all.add(sample(&[3.0, 4.0, 5.0]));
        // 3 ± 2.7764 · √(2.5 / 5)
        assert_eq!(ends(all.mean(5, [0.0, 6.0])), [1.0368, 4.9632]);
        assert_eq!(ends(all.mean(5, [2.0, 4.0])), [2.0, 4.0]);
        let many = Sample { count: 10_000_000, squared_deviations: 1e14, ..Sample::default() };
        assert_eq!(ends(many.mean(10_000_000, [-9.0, 9.0])), [-1.96, 1.96]);
    }

    #[test]
    fn repeats_narrow_no_interval() {
        let repeated = sample(&[1.0, 2.0, 3.0, 4.0, 5.0].repeat(100));
        assert_eq!(ends(repeated.mean(5, [0.0, 6.0])), [1.0368, 4.9632]);
        assert_eq!(Estimate::share(0, 2000, 20), Estimate::share(0, 20, 20));
    }

    #[test]
    fn values_that_hardly_differ_leave_room_for_what_has_not_been_seen() {
        assert_eq!(ends(sample(&[1.0; 20]).mean(20, [0.0, 1.0])), [0.8389, 1.0]);
        assert_eq!(ends(sample(&[0.0; 20]).mean(1, [-1.0, 1.0])), [-0.7935, 0.7935]);
        assert_eq!(ends(sample(&[1.0, 0.999_999].repeat(10)).mean(20, [0.0, 1.0])), [0.8389, 1.0]);
    }

    #[test]
    fn a_mean_over_games_is_narrower_than_each() {
        let part = Estimate { value: 0.5, interval: Some([0.1, 0.7]) };
        assert_eq!(ends(Estimate::mean(&[part; 4])), [0.3, 0.6]);
        assert_eq!(Estimate::mean(&[]), None);
    }
}
