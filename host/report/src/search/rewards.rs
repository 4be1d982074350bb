//! An evaluation's rewards, as part of a row in a table of nodes or of games.

use roundpen_arena::{Estimate, Mode, Report};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::page::Cell;
use crate::words::reward;

#[derive(Serialize)]
pub(super) struct Rewards {
    #[serde(flatten, serialize_with = "as_in_an_evaluation")]
    pub mean: Option<Estimate>,
    scored_episodes: Option<u64>,
    finished_episodes: Option<u64>,
}

impl Rewards {
    pub fn of(report: Option<&Report>) -> Self {
        Self {
            mean: report.and_then(Report::reward),
            scored_episodes: report.map(Report::scored),
            finished_episodes: report.map(|it| it.finished_episodes),
        }
    }

    /// The cells are empty unless the search is for a policy, which is judged by its reward.
    pub fn cells(&self, mode: Mode) -> [(&'static str, Cell); 2] {
        let shown = (mode == Mode::Policy).then_some(self);
        [
            ("Reward", shown.map(|it| Cell::estimate(it.mean, reward)).into()),
            ("Of episodes", shown.and_then(|it| it.scored_episodes).map(Cell::count).into()),
        ]
    }
}

fn as_in_an_evaluation<S: Serializer>(mean: &Option<Estimate>, to: S) -> Result<S::Ok, S::Error> {
    let (value, interval) = (mean.map(|it| it.value), mean.and_then(|it| it.interval));
    json!({ "mean_reward": value, "reward_interval": interval }).serialize(to)
}
