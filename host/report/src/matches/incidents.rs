//! The matches that an illegal move or a failure ended, which a win rate alone would hide.

use roundpen_arena::MatchEnd;
use roundpen_play::{GameResult, MatchRecord, MoveCounts};

use crate::address::address;
use crate::page::{Cell, Page, Tone};
use crate::words::{count, counted, letter};

pub(super) fn number(result: &GameResult) -> u64 {
    let lost = result.players.iter().map(|it| it.conduct.illegal_moves + it.conduct.faults);
    result.void + lost.sum::<u64>()
}

/// Such as `A failed to move in 4, the game failed in 1`.
pub(super) fn causes(games: &[GameResult]) -> String {
    let mut causes = Vec::new();
    for player in 0..games.first().map_or(0, |it| it.players.len()) {
        let total = |of: fn(&MoveCounts) -> u64| -> u64 {
            games.iter().map(|it| of(&it.players[player].conduct)).sum()
        };
        let name = letter(player);
        causes.push((format!("{name} failed to move"), total(|it| it.faults)));
        causes.push((format!("{name} made an illegal move"), total(|it| it.illegal_moves)));
    }
    causes.push(("the game failed".into(), games.iter().map(|it| it.void).sum()));
    let causes = causes.into_iter().filter(|(_, matches)| *matches > 0);
    Vec::from_iter(causes.map(|(cause, matches)| format!("{cause} in {}", count(matches))))
        .join(", ")
}

/// Adds them to a page's verdict. They come first if they are most of any game's matches.
pub(super) fn qualify_verdict(page: &mut Page, games: &[GameResult]) {
    let failed: u64 = games.iter().map(number).sum();
    if failed == 0 {
        return;
    }
    let all = counted(games.iter().map(|it| it.matches).sum::<u64>(), "match");
    let sentence = format!("{} of {all} ended early: {}.", count(failed), causes(games));
    if games.iter().any(|it| 2 * number(it) > it.matches) {
        page.conclude(Tone::Bad, format!("{sentence} {}", page.verdict.text));
    } else {
        page.explanation = sentence;
    }
}

/// The move at which a match went wrong, counted from 1.
pub(super) fn last_move(MatchRecord { played, .. }: &MatchRecord) -> Option<u64> {
    let went_well = matches!(played.ending, MatchEnd::Finished | MatchEnd::Capped);
    (!went_well).then(|| played.turns.iter().sum())
}

/// Leads to that move. `game` is the address of the game.
pub(super) fn link(game: &str, record: &MatchRecord, text: String) -> Cell {
    let at_move = last_move(record).filter(|&it| it > 0);
    Cell { at_move, ..Cell::from(text).link(address(game, "match", record.number)) }
}
