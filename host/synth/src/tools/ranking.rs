//! Picks the best of a conversation's policies, which have met different opponents unequally often.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::SeedResult;
use crate::difference::{Flaw, valuation};
use crate::race::can_play;

/// The fewest episodes on which a draft can displace one that has played more.
const FEWEST_SHARED: usize = 6;

/// The index of the draft that has played most, unless another does better on the same episodes.
///
/// Only episodes against the `usual` opponents count, if a draft that can play has had any.
pub(super) fn best(
    drafts: Vec<Vec<SeedResult>>,
    usual: &[Option<&str>],
    range: [f64; 2],
) -> Option<usize> {
    let mut drafts = Vec::from_iter(drafts.into_iter().enumerate().filter(|it| !it.1.is_empty()));
    if drafts.iter().any(|it| can_play(&it.1)) {
        drafts.retain(|it| can_play(&it.1));
    }
    let is_usual = |it: &SeedResult| usual.contains(&it.opponent.as_deref());
    if drafts.iter().flat_map(|it| &it.1).any(is_usual) {
        drafts.iter_mut().for_each(|it| it.1.retain(is_usual));
    }
    drafts.sort_by_key(|it| Reverse(it.1.len()));
    let winner = drafts.iter().reduce(|holder, rival| {
        let [held, offered] = [shared(&holder.1, &rival.1), shared(&rival.1, &holder.1)];
        let value = valuation([&held, &offered], range);
        let rank = |results: &[SeedResult], index: usize| {
            (Reverse(Flaw::of(results, range)), results.iter().map(&value).sum::<f64>(), index)
        };
        let is_enough = held.len() >= FEWEST_SHARED.min(holder.1.len());
        if is_enough && rank(&offered, rival.0) > rank(&held, holder.0) { rival } else { holder }
    });
    winner.map(|it| it.0)
}

/// Those of `own` whose seed and opponent `other` has met too.
fn shared(own: &[SeedResult], other: &[SeedResult]) -> Vec<SeedResult> {
    let met = HashSet::<_>::from_iter(other.iter().map(|it| (it.seed, &it.opponent)));
    own.iter().filter(|it| met.contains(&(it.seed, &it.opponent))).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(opponent: &str, episodes: u64, reward: Option<f64>) -> Vec<SeedResult> {
        let (opponent, failed) = (Some(opponent.to_owned()), reward.is_none());
        let result = |seed| SeedResult { seed, opponent: opponent.clone(), reward, failed };
        (0..episodes).map(result).collect()
    }

    #[test]
    fn a_draft_is_displaced_only_by_one_that_does_better_on_enough_of_the_same_episodes() {
        let against_one_with = |reward, rival| {
            best(vec![played("mcts:100", 20, reward), rival], &[Some("mcts:100")], [-1.0, 1.0])
        };
        assert_eq!(against_one_with(Some(0.5), played("random", 1, Some(1.0))), Some(0));
        assert_eq!(against_one_with(Some(0.5), played("random", 99, Some(1.0))), Some(0));
        assert_eq!(against_one_with(Some(0.5), played("mcts:100", 1, Some(1.0))), Some(0));
        assert_eq!(against_one_with(Some(0.5), played("mcts:100", 99, Some(0.0))), Some(0));
        assert_eq!(against_one_with(Some(0.5), played("mcts:100", 6, Some(1.0))), Some(1));
        assert_eq!(against_one_with(Some(0.5), played("mcts:100", 20, Some(0.5))), Some(1));
        assert_eq!(against_one_with(None, played("random", 1, Some(0.0))), Some(1));
    }
}
