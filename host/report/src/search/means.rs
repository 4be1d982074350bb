//! A sweep's mean beside the paper's.

use roundpen_arena::{Estimate, Mode, paper_figures};
use roundpen_synth::Conclusion;
use serde::{Serialize, Serializer};
use serde_json::json;

const NOTHING: Estimate = Estimate { value: 0.0, interval: Some([0.0; 2]) };

/// The mean reward of policies, or else the mean number of iterations.
pub(super) struct Means {
    /// The number of games that both means are over.
    pub games: usize,
    pub here: Estimate,
    pub paper: f64,
}

impl Means {
    /// Takes each game with the end of its search and its mean reward. None if no game compares.
    pub fn of<'a>(
        mode: Mode,
        results: impl IntoIterator<Item = (&'a str, &'a Conclusion, Option<Estimate>)>,
    ) -> Option<Self> {
        let pairs = results.into_iter().filter_map(|(game, end, reward)| {
            let paper = paper_figures(game)?;
            match mode {
                // A policy that cannot play has earned nothing.
                Mode::Policy => Some((reward.unwrap_or(NOTHING), paper.policy_reward?)),
                // A search that gave up says nothing of how many iterations the game takes.
                _ => end.held.then(|| {
                    let iterations = Estimate { value: end.iterations.into(), interval: None };
                    (iterations, f64::from(paper.iterations))
                }),
            }
        });
        let (here, paper): (Vec<_>, Vec<_>) = pairs.unzip();
        let (games, here) = (here.len(), Estimate::mean(&here)?);
        Some(Self { games, here, paper: paper.iter().sum::<f64>() / games as f64 })
    }
}

impl Serialize for Means {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { games, here: Estimate { value, interval }, paper } = self;
        json!({ "games": games, "here": value, "interval": interval, "paper": paper }).serialize(to)
    }
}
