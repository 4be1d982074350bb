//! Plays a random free cell in `tic-tac-toe` or in `textarena:TicTacToe-v0`.

use rand::seq::IndexedRandom;
use roundpen_guest::{find_action, numbers, spell_action};

/// Where each cell stands in the grid's text.
const OFFSETS: [usize; 9] = [0, 4, 8, 24, 28, 32, 48, 52, 56];

/// A free cell shows its number. The latest grid's last cell is two bytes after the last bar.
fn free_cells(board: &str) -> Vec<usize> {
    let last = board.bytes().rposition(|byte| byte == b'|').expect("there is a grid") + 2;
    let grid = &board.as_bytes()[last - OFFSETS[8]..];
    let mut cells = Vec::with_capacity(9);
    cells.extend((0..9).filter(|cell| grid[OFFSETS[*cell]].is_ascii_digit()));
    cells
}

fn spell(cell: &usize) -> String {
    spell_action("[", [*cell], "")
}

pub fn legal_actions(board: &str) -> Vec<String> {
    free_cells(board).iter().map(spell).collect()
}

pub fn propose_action(board: &str) -> String {
    spell(free_cells(board).choose(&mut rand::rng()).expect("a cell is free"))
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    find_action(action, numbers).is_some_and(|[cell]| free_cells(board).contains(&cell))
}
