//! Plays a random open column in `connect-four` or in `textarena:ConnectFour-v0`.

use rand::seq::IndexedRandom;
use roundpen_guest::{find_last_in_line, spaced_numbers, spell_action};

/// The latest board's top row follows the last rule of dashes.
fn open_columns(board: &str) -> impl Iterator<Item = usize> {
    let rule_end = board.rfind('-').expect("there is a board");
    let top_row = board.as_bytes()[rule_end + 2..].iter().take_while(|byte| **byte != b'\n');
    let cells = top_row.filter(|byte| **byte != b' ').enumerate();
    cells.filter_map(|(column, cell)| (*cell == b'.').then_some(column))
}

/// Reads `col 3` or `3`, with no space around it.
fn column(text: &[u8]) -> Option<usize> {
    let digits = match text {
        [b'c' | b'C', b'o' | b'O', b'l' | b'L', rest @ ..] => rest.trim_ascii_start(),
        _ => text,
    };
    spaced_numbers(digits).map(|[column]| column)
}

fn spell(column: usize) -> String {
    spell_action("[col ", [column], "")
}

pub fn legal_actions(board: &str) -> Vec<String> {
    open_columns(board).map(spell).collect()
}

pub fn propose_action(board: &str) -> String {
    let mut columns = Vec::with_capacity(16);
    open_columns(board).for_each(|column| columns.push(column));
    spell(*columns.choose(&mut rand::rng()).expect("a column is open"))
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    find_last_in_line(action, column)
        .is_some_and(|named| open_columns(board).any(|open| open == named))
}
