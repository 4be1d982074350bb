use roundpen_arena::{Mode, paper_figures};
use roundpen_synth::Conclusion;
use serde::Serialize;

/// A sweep beside the paper: the mean reward of policies, or else the mean number of iterations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Means {
    /// The games that compare.
    pub games: usize,
    /// Our mean over them.
    pub here: f64,
    /// The paper's.
    pub paper: f64,
}

impl Means {
    /// Takes each game with the end of its search and its mean reward. None if no game compares.
    pub fn of<'a>(
        mode: Mode,
        results: impl IntoIterator<Item = (&'a str, &'a Conclusion, Option<f64>)>,
    ) -> Option<Self> {
        let pairs = results.into_iter().filter_map(|(game, end, reward)| {
            let paper = paper_figures(game)?;
            match mode {
                // A policy that finishes no episode has earned nothing.
                Mode::Policy => Some((reward.unwrap_or(0.0), paper.policy_reward?)),
                // A search that gave up says nothing of how many iterations the game takes.
                _ => end.held.then(|| (f64::from(end.iterations), f64::from(paper.iterations))),
            }
        });
        let (here, paper): (Vec<_>, Vec<_>) = pairs.unzip();
        let games = here.len();
        let [here, paper] = [here, paper].map(|all| all.iter().sum::<f64>() / games as f64);
        (games > 0).then_some(Self { games, here, paper })
    }
}
