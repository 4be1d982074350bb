//! Plays a random move that changes the board in `2048` or in any `textarena:2048-v0`.

use rand::seq::IndexedRandom;

const ACTIONS: [&str; 4] = ["[Up]", "[Down]", "[Left]", "[Right]"];
const NAMES: [[&str; 2]; 4] = [["up", "w"], ["down", "s"], ["left", "a"], ["right", "d"]];
/// Six places for a tile, and the space or bar before it.
const CELL_WIDTH: usize = 7;
const EMPTY: &[u8; 6] = b"  .   ";

/// For each of `ACTIONS`, whether some tile has a gap or its equal on that side.
/// The latest board ends at the last bar. Its rows read `|  2      .     128  |`.
fn open_directions(board: &str) -> [bool; 4] {
    let text = board.as_bytes();
    let end = text.iter().rposition(|byte| *byte == b'|').expect("there is a board");
    let size = text[..end].iter().rev().take_while(|byte| **byte != b'\n').count() / CELL_WIDTH;
    let width = size * CELL_WIDTH + "|\n".len();
    let rows = &text[end + "|\n".len() - size * width..];
    // Equal tiles are spelled alike, so their values are never needed.
    let tile = |row: usize, column: usize| -> &[u8; 6] {
        rows[row * width + column * CELL_WIDTH + 1..].first_chunk().expect("the row is whole")
    };
    let slides = |from, onto| from != EMPTY && (onto == EMPTY || onto == from);
    let [mut up, mut down, mut left, mut right] = [false; 4];
    for line in 0..size {
        for place in 1..size {
            let (upper, lower) = (tile(place - 1, line), tile(place, line));
            let (former, latter) = (tile(line, place - 1), tile(line, place));
            up = up || slides(lower, upper);
            down = down || slides(upper, lower);
            left = left || slides(latter, former);
            right = right || slides(former, latter);
        }
    }
    [up, down, left, right]
}

fn moves(board: &str) -> Vec<&'static str> {
    let pairs = ACTIONS.into_iter().zip(open_directions(board));
    pairs.filter_map(|(action, is_open)| is_open.then_some(action)).collect()
}

fn last_named(text: &str) -> Option<usize> {
    text.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find_map(|word| {
        NAMES.iter().position(|names| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
    })
}

/// The last direction that stands in brackets. A text with no bracket counts as bracketed.
fn read_direction(action: &str) -> Option<usize> {
    let (mut closed, mut has_bracket) = (None, false);
    for (at, byte) in action.bytes().enumerate().rev() {
        has_bracket |= matches!(byte, b'[' | b']');
        if byte == b']' {
            closed = Some(at);
        } else if byte == b'['
            && let Some(found) = closed.take().and_then(|end| last_named(&action[at + 1..end]))
        {
            return Some(found);
        }
    }
    if has_bracket { None } else { last_named(action) }
}

pub fn legal_actions(board: &str) -> Vec<String> {
    moves(board).into_iter().map(String::from).collect()
}

pub fn propose_action(board: &str) -> String {
    String::from(*moves(board).choose(&mut rand::rng()).expect("a move is left"))
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    read_direction(action).is_some_and(|direction| open_directions(board)[direction])
}
