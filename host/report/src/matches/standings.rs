//! How the players did on one game, as all pages about matches put it.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use roundpen_arena::{Estimate, MatchEnd};
use roundpen_play::{GameResult, MatchRecord, Standing, folder_of};

use super::round_robin;
use crate::page::{Block, Cell};
use crate::words::{CLAIRVOYANT, count, counted, letter, percent, reward};

pub(super) struct StoredGame {
    /// Empty in a run of one game.
    pub address: String,
    pub result: GameResult,
    /// The numbers of the matches that the report lists.
    pub listed: BTreeSet<u32>,
}

impl StoredGame {
    pub fn short_name(&self) -> String {
        if self.address.is_empty() { folder_of(&self.result.game) } else { self.address.clone() }
    }
}

/// Says which letter stands for which player.
pub(super) fn players(result: &GameResult) -> Block {
    let players = result.players.iter().enumerate();
    let facts = players.map(|(index, it)| {
        let label = if it.clairvoyant { format!(" ({CLAIRVOYANT})") } else { String::new() };
        (format!("Player {}", letter(index)), format!("{}{label}", it.player).into())
    });
    Block::Facts { facts: facts.collect() }
}

/// What a player is ranked by: its win rate, or in a one-player game its mean reward.
pub(super) fn measure(standing: &Standing) -> Option<Estimate> {
    standing.outcomes.map_or(standing.mean_reward, |it| it.win_rate)
}

pub(super) fn rate_cell(rate: Option<Estimate>) -> Cell {
    Cell::with_bar(rate, percent, [0.0, 1.0])
}

/// The bar's scale holds 0, 1 and every player's interval. If it goes below 0, 0 is its middle.
pub(super) fn reward_cell(result: &GameResult, standing: &Standing) -> Cell {
    let means = result.players.iter().filter_map(|it| it.mean_reward);
    let ends = means.flat_map(|it| it.interval.unwrap_or([it.value; 2]));
    let [least, most] = ends.fold([0.0, 1.0], |[least, most], end| [end.min(least), end.max(most)]);
    let reach = most.max(-least);
    Cell::with_bar(
        standing.mean_reward,
        reward,
        if least < 0.0 { [-reach, reach] } else { [least, most] },
    )
}

/// Who leads, and whether the intervals bear that out.
pub(super) fn verdict(result: &GameResult) -> String {
    if let Some(verdict) = round_robin::verdict(result) {
        return verdict;
    }
    let measured = result.players.iter().enumerate();
    let mut ranked: Vec<_> =
        measured.filter_map(|(index, it)| Some((index, measure(it)?))).collect();
    ranked.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
    let Some(&(leader, first)) = ranked.first() else {
        let any_failed = result.players.iter().any(|it| it.unrewarded.is_some());
        return if any_failed { "No player has a mean reward." } else { "No match has a result." }
            .into();
    };
    let (name, standing) = (letter(leader), &result.players[leader]);
    let feat = match standing.outcomes {
        Some(it) => format!("won {} of {}", count(it.wins), counted(standing.matches, "match")),
        None => format!("has a mean reward of {}", reward(first.value)),
    };
    let Some(&(runner_up, second)) = ranked.get(1) else { return format!("Player {name} {feat}.") };
    let other = letter(runner_up);
    match first.interval.zip(second.interval) {
        _ if first.value == second.value => {
            format!("Players {name} and {other} are level: each {feat}.")
        }
        Some(([low, _], [_, high])) if low > high => {
            format!("Player {name} leads, clear of {other}'s interval: it {feat}.")
        }
        _ => format!("Player {name} {feat}, but its interval is not clear of {other}'s."),
    }
}

/// Who won, or what a lone player earned.
pub(super) fn outcome(record: &MatchRecord) -> String {
    let MatchRecord { lineup, played, .. } = record;
    let won = |seat: &usize| played.outcome(*seat).is_some_and(Ordering::is_gt);
    let winners: Vec<_> = (0..lineup.len()).filter(won).map(|seat| letter(lineup[seat])).collect();
    match (&lineup[..], &played.rewards) {
        _ if played.ending == MatchEnd::Void => "Void".into(),
        (&[alone], Some(rewards)) => format!("{} earned {}", letter(alone), reward(rewards[0])),
        (&[alone], None) => format!("{} did not finish", letter(alone)),
        _ if winners.is_empty() => "Draw".into(),
        _ => format!("{} won", winners.join(" and ")),
    }
}
