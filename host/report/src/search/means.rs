use roundpen_arena::{Estimate, Mode, paper_figures};
use roundpen_synth::Conclusion;
use serde::Serialize;

const NOTHING: Estimate = Estimate { value: 0.0, interval: Some([0.0; 2]) };

/// A sweep beside the paper: the mean reward of policies, or else the mean number of iterations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Means {
    /// The games that compare.
    pub games: usize,
    /// Our mean over them.
    pub here: f64,
    /// Its 95% interval on these very games, for rewards.
    pub interval: Option<[f64; 2]>,
    /// The paper's.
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
        let (games, Estimate { value, interval }) = (here.len(), Estimate::mean(&here)?);
        Some(Self { games, here: value, interval, paper: paper.iter().sum::<f64>() / games as f64 })
    }

    /// `here` with its interval.
    pub fn estimate(&self) -> Estimate {
        Estimate { value: self.here, interval: self.interval }
    }
}
