//! Plays a random free cell in `tic-tac-toe` or in `textarena:TicTacToe-v0`.

use rand::seq::IndexedRandom;
use roundpen_guest::{find_action, numbers};

/// A free cell shows its number, and the latest board ends two bytes after the last bar.
fn free_cells(board: &str) -> Vec<usize> {
    let end = board.rfind('|').expect("the observation has a board") + 3;
    let grid = &board.as_bytes()[end - 58..end];
    let mut cells = Vec::with_capacity(9);
    cells.extend(grid.iter().filter(|byte| byte.is_ascii_digit()).map(|d| usize::from(d - b'0')));
    cells
}

pub fn legal_actions(board: &str) -> Vec<String> {
    free_cells(board).iter().map(|cell| format!("[{cell}]")).collect()
}

pub fn propose_action(board: &str) -> String {
    format!("[{}]", free_cells(board).choose(&mut rand::rng()).expect("a cell is free"))
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    find_action(action, numbers).is_some_and(|[cell]| free_cells(board).contains(&cell))
}
