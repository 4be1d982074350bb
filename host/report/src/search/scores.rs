//! An evaluation's legal actions and rewards, as part of a row in a table of nodes or of games.

use roundpen_arena::{Estimate, Mode, Report};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::page::Cell;
use crate::words::{legal_rate, reward};

/// The default stands for an evaluation that has not been made yet.
#[derive(Default, Serialize)]
pub(super) struct Scores {
    steps: Option<u64>,
    legal_rate: Option<f64>,
    #[serde(flatten, serialize_with = "as_in_an_evaluation")]
    pub reward: Option<Estimate>,
    scored_episodes: Option<u64>,
    finished_episodes: Option<u64>,
}

impl Scores {
    pub fn of(report: &Report) -> Self {
        Self {
            steps: Some(report.steps),
            legal_rate: report.legal_rate,
            reward: report.reward(),
            scored_episodes: Some(report.scored()),
            finished_episodes: Some(report.finished_episodes),
        }
    }

    /// The reward is shown only in a search for a policy, which is judged by it.
    pub fn cells(&self, mode: Mode) -> Vec<(&'static str, Cell)> {
        let policy = (mode == Mode::Policy).then_some(self);
        vec![
            ("Legal", Cell::number(self.legal_rate, legal_rate)),
            ("Of actions", self.steps.map_or("-".into(), Cell::count)),
            ("Reward", policy.map(|it| Cell::estimate(it.reward, reward)).into()),
            ("Of episodes", policy.and_then(|it| it.scored_episodes).map(Cell::count).into()),
        ]
    }
}

fn as_in_an_evaluation<S: Serializer>(mean: &Option<Estimate>, to: S) -> Result<S::Ok, S::Error> {
    let (value, interval) = (mean.map(|it| it.value), mean.and_then(|it| it.interval));
    json!({ "mean_reward": value, "reward_interval": interval }).serialize(to)
}
