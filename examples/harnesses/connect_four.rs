//! Plays a random open column in `connect-four` or in `textarena:ConnectFour-v0`.

use rand::seq::IndexedRandom;

/// The latest board's top row follows the last rule of dashes.
fn open_columns(board: &str) -> impl Iterator<Item = usize> {
    let rule_end = board.rfind('-').expect("there is a board");
    let top_row = board.as_bytes()[rule_end + 2..].iter().take_while(|byte| **byte != b'\n');
    let cells = top_row.filter(|byte| **byte != b' ').enumerate();
    cells.filter_map(|(column, cell)| (*cell == b'.').then_some(column))
}

/// The column that an action names. As in TextArena, the first line that names any decides,
/// and within that line the last one.
fn named_column(action: &str) -> Option<usize> {
    let text = action.as_bytes();
    if !text.iter().any(|byte| matches!(byte, b'[' | b']')) {
        return column(text);
    }
    let mut named = None;
    for rest in text.split(|byte| *byte == b'[').skip(1) {
        let closed = rest.iter().position(|byte| *byte == b']');
        named = closed.and_then(|end| column(&rest[..end])).or(named);
        if named.is_some() && rest.contains(&b'\n') {
            break;
        }
    }
    named
}

/// Reads `col 3` or `3`, with no space around it.
fn column(text: &[u8]) -> Option<usize> {
    let digits = match text {
        [b'c' | b'C', b'o' | b'O', b'l' | b'L', rest @ ..] => rest.trim_ascii_start(),
        _ => text,
    };
    let append = |number: usize, digit: &u8| {
        number.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
        .then(|| digits.iter().fold(0, append))
}

/// For a column below 100. `format!` would cost more than reading the board.
fn spell(column: usize) -> String {
    let mut action = String::with_capacity(8);
    action.push_str("[col ");
    if column >= 10 {
        action.push(char::from(b'0' + (column / 10) as u8));
    }
    action.push(char::from(b'0' + (column % 10) as u8));
    action.push(']');
    action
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
    named_column(action).is_some_and(|column| open_columns(board).any(|open| open == column))
}
