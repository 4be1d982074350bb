//! An evaluation in parts, which different machines can play.

use std::ops::Range;

use roundpen_sandbox::{Fault, HostError};
use serde::{Deserialize, Serialize};

use crate::rewards::Rewards;
use crate::tally::Tally;
use crate::{Blame, Interpreters, Plan, Report};

/// What came of some of a plan's [rollouts](Plan::rollouts). Only the same release reads its JSON.
#[derive(Serialize, Deserialize)]
pub struct Shard(pub(crate) Content);

#[derive(Serialize, Deserialize)]
pub(crate) enum Content {
    Played { rollouts: Range<u64>, tallies: Vec<Tally>, interpreters: Interpreters, seconds: f64 },
    Unfit(Fault, Blame),
}

impl Shard {
    /// The shard of a run that could not start, because one side did not compile or load.
    pub fn of_fault(fault: Fault, blame: Blame) -> Self {
        Self(Content::Unfit(fault, blame))
    }

    /// Whether a plan's shards repeat a game, and are to be played again with
    /// [`Openings::Always`](crate::Openings::Always).
    pub fn need_openings(shards: &[Self]) -> bool {
        let tallies = shards.iter().flat_map(|Self(content)| match content {
            Content::Played { tallies, .. } => tallies.as_slice(),
            Content::Unfit(..) => &[],
        });
        Rewards::need_openings(tallies.map(|tally| &tally.rewards))
    }

    /// The report of a plan, from shards that hold each of its rollouts once, in order.
    /// Its `seconds` are the sum of theirs.
    pub fn merge(shards: impl IntoIterator<Item = Self>, plan: &Plan) -> Result<Report, HostError> {
        let gap = || HostError::new("the shards do not hold each rollout once, in order");
        let (mut total, mut builds, mut all_seconds) = (Tally::default(), None, 0.0);
        let mut next = plan.rollouts().start;
        for Self(content) in shards {
            match content {
                Content::Unfit(fault, blame) => return Ok(Report::of_fault(fault, blame, plan)),
                Content::Played { rollouts, .. } if rollouts.start != next => return Err(gap()),
                Content::Played { rollouts, tallies, interpreters, seconds } => {
                    if *builds.get_or_insert_with(|| interpreters.clone()) != interpreters {
                        return Err(HostError::new(
                            "the machines have different builds of the Python interpreters, which \
                             can play differently; install the same wheel on all",
                        ));
                    }
                    // One rollout at a time, because sums of floats depend on their order.
                    tallies.into_iter().for_each(|tally| total.add(tally));
                    all_seconds += seconds;
                    next = rollouts.end;
                }
            }
        }
        if next != plan.rollouts().end {
            return Err(gap());
        }
        total.rewards.check_opponent(plan)?;
        Ok(total.into_report(plan, builds.unwrap_or_default(), all_seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(shards: &[(Range<u64>, &str)]) -> Result<Report, String> {
        let shards = shards.iter().map(|(rollouts, build)| {
            let interpreters = Interpreters { harness: None, game: Some(build.to_string()) };
            Shard(Content::Played {
                rollouts: rollouts.clone(),
                tallies: vec![],
                interpreters,
                seconds: 1.0,
            })
        });
        Shard::merge(shards, &Plan::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn shards_must_hold_each_rollout_once() {
        assert_eq!(merge(&[(0..4, "a"), (4..10, "a")]).unwrap().seconds, 2.0);
        for second in [3..10, 5..10, 4..9] {
            assert!(merge(&[(0..4, "a"), (second, "a")]).unwrap_err().contains("each rollout"));
        }
    }

    #[test]
    fn shards_from_different_interpreters_are_refused() {
        assert!(merge(&[(0..4, "a"), (4..10, "b")]).unwrap_err().contains("different builds"));
    }
}
