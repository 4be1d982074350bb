//! The ratings and the cross table of a round robin.

use roundpen_play::{GameResult, Pairing, Rating};

use crate::page::{Block, Cell, Tone};
use crate::words::{count, letter, percent};

const SCALE: &str = "The mean rating is 0, and 400 points stand for odds of ten to one.";
const CLAIRVOYANTS: &str = "A clairvoyant player is left out of that mean, and moves no other \
    player's rating.";
const READING: &str = "Each cell has the row's share of the points against the column, and its \
    wins, draws and losses.";

/// Both sections, which are empty unless the matches were a round robin.
pub(super) fn sections(result: &GameResult) -> [Block; 2] {
    [Block::section("Ratings", ratings(result)), Block::section("Cross table", cross_table(result))]
}

/// Who is rated highest, and whether its matches with the runner-up bear that out.
pub(super) fn verdict(result: &GameResult) -> Option<String> {
    let mut fair = result.ratings.iter().filter(|it| !it.clairvoyant);
    let (first, second) = (fair.next()?, fair.next()?);
    let (name, other) = (letter(first.number), letter(second.number));
    let [low, _] = result.pairing(first.number, second.number)?.points.interval?;
    let any_clairvoyant = result.ratings.iter().any(|it| it.clairvoyant);
    let among = if any_clairvoyant { " of those that are not clairvoyant" } else { "" };
    Some(match low > 0.5 {
        true => {
            format!("Player {name} is rated highest{among}, and clearly beat {other}, the next.")
        }
        false => format!(
            "Player {name} is rated highest{among}, but did not clearly beat {other}, the next."
        ),
    })
}

fn ratings(GameResult { ratings, .. }: &GameResult) -> Vec<Block> {
    if ratings.is_empty() {
        return Vec::new();
    }
    let reach = ratings.iter().flat_map(|it| it.interval).fold(1.0, |most, it| it.abs().max(most));
    let row = |it: &Rating| {
        [
            ("Player", letter(it.number).into()),
            ("Elo", Cell::with_bar(Some(it.estimate()), elo, [-reach, reach])),
            ("Note", it.clairvoyant.then_some("clairvoyant").into()),
            ("Name", Cell::from(&it.player)),
        ]
    };
    let mut blocks = vec![Block::table(ratings.iter().map(row)), Block::note(SCALE)];
    blocks.extend(ratings.iter().any(|it| it.clairvoyant).then(|| Block::note(CLAIRVOYANTS)));
    blocks
}

fn cross_table(result: &GameResult) -> Vec<Block> {
    if result.cross_table.is_empty() {
        return Vec::new();
    }
    let players = 0..result.players.len();
    let table = Block::table(players.clone().map(|own| {
        let cells = players.clone().map(move |other| {
            (letter(other), result.pairing(own, other).map_or("-".into(), pairing_cell))
        });
        [("Player".to_owned(), letter(own).into())].into_iter().chain(cells)
    }));
    vec![table, Block::note(READING)]
}

/// It has a colour only if its interval is clear of an even result.
fn pairing_cell(pairing: Pairing) -> Cell {
    let [wins, draws, losses] = [pairing.wins, pairing.draws, pairing.losses].map(count);
    let text = |share| format!("{} ({wins}-{draws}-{losses})", percent(share));
    let clear = pairing.points.interval.filter(|[low, high]| *low > 0.5 || *high < 0.5);
    Cell {
        tone: clear.map(|[low, _]| Tone::of(low > 0.5)),
        ..Cell::number(pairing.points.value, text)
    }
}

fn elo(rating: f64) -> String {
    // Adding zero drops the sign of a rating that rounds to nothing.
    (rating.round() + 0.0).to_string()
}
