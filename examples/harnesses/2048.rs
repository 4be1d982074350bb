//! Plays a random move that changes the board in `2048` or in any `textarena:2048-v0`.

use rand::seq::SliceRandom;
use roundpen_guest::find_last_action;

const ACTIONS: [&str; 4] = ["[Up]", "[Down]", "[Left]", "[Right]"];
const NAMES: [[&str; 2]; 4] = [["up", "w"], ["down", "s"], ["left", "a"], ["right", "d"]];
/// Six places for a tile, and the space or bar before it.
const CELL_WIDTH: usize = 7;
const EMPTY: &[u8; 6] = b"  .   ";

/// The latest board's rows, which read `|  2      .     128  |`.
struct Tiles<'a> {
    size: usize,
    width: usize,
    text: &'a [u8],
}

impl<'a> Tiles<'a> {
    /// The latest board ends at the last bar, and the frame's lower edge is as wide as a row.
    fn read(board: &'a str) -> Self {
        let text = board.as_bytes();
        let end = text.iter().rposition(|byte| *byte == b'|').expect("there is a board");
        let edge = &text[end + "|\n".len()..];
        let size = (2..).find(|size| edge[size * CELL_WIDTH] == b'+').expect("it has a corner");
        let width = size * CELL_WIDTH + "|\n".len();
        Self { size, width, text: &text[end + "|\n".len() - size * width..] }
    }

    /// Whether some tile has a gap or its equal on the side that `ACTIONS[direction]` names.
    fn can_slide(&self, direction: usize) -> bool {
        let (along, across) =
            if direction < 2 { (self.width, CELL_WIDTH) } else { (CELL_WIDTH, self.width) };
        // Equal tiles are spelled alike, so their values are never needed.
        let tile = |at: usize| self.text[at + 1..].first_chunk().expect("the row is whole");
        (0..self.size).any(|line| {
            (1..self.size).any(|place| {
                let at = line * across + place * along;
                let pair = [tile(at - along), tile(at)];
                let (onto, from) = (pair[direction % 2], pair[1 - direction % 2]);
                from != EMPTY && (onto == EMPTY || onto == from)
            })
        })
    }
}

fn last_named(text: &str) -> Option<usize> {
    let named = |word: &str| {
        NAMES.iter().position(|names| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
    };
    // Most actions are one word, which needs no splitting.
    named(text).or_else(|| {
        text.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find_map(named)
    })
}

pub fn legal_actions(board: &str) -> Vec<String> {
    let tiles = Tiles::read(board);
    (0..4)
        .filter(|direction| tiles.can_slide(*direction))
        .map(|open| ACTIONS[open].into())
        .collect()
}

pub fn propose_action(board: &str) -> String {
    let tiles = Tiles::read(board);
    let mut directions = [0, 1, 2, 3];
    directions.shuffle(&mut rand::rng());
    let open = directions.into_iter().find(|direction| tiles.can_slide(*direction));
    ACTIONS[open.expect("a move is left")].into()
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    find_last_action(action, last_named)
        .is_some_and(|direction| Tiles::read(board).can_slide(direction))
}
