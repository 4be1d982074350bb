//! Writes a digit of the solution in `sudoku` or in any `textarena:Sudoku-v0`.
//!
//! Any digit that fits is legal by the visible rules, but TextArena takes only the solution's.

use rand::seq::IndexedRandom;
use roundpen_guest::{bracketed, spaced_numbers};

/// Where rows and cells stand in the grid's text, whose rows read `R1  5  .  3 |  .  .  1 | …`.
const ROW_STARTS: [usize; 9] = [0, 34, 68, 138, 172, 206, 276, 310, 344];
const COLUMN_OFFSETS: [usize; 9] = [4, 7, 10, 15, 18, 21, 26, 29, 32];
const LAST_BAR: usize = ROW_STARTS[8] + 23;
const GRID_LENGTH: usize = ROW_STARTS[8] + COLUMN_OFFSETS[8] + 1;
/// In a set of digits, bit 1 stands for the digit 1, and so on.
const ALL_DIGITS: u16 = 0b11_1111_1110;

/// A row and a column, from 0.
type Cell = [usize; 2];

/// The digits that each row, column and box has.
#[derive(Default)]
struct Used([[u16; 9]; 3]);

impl Used {
    fn candidates(&self, [row, column]: Cell) -> u16 {
        let [rows, columns, boxes] = &self.0;
        ALL_DIGITS & !(rows[row] | columns[column] | boxes[row / 3 * 3 + column / 3])
    }

    fn fitting(&self, cell: Cell) -> impl Iterator<Item = u8> + use<> {
        let candidates = self.candidates(cell);
        (1..=9).filter(move |digit| candidates >> digit & 1 == 1)
    }

    /// Writes a digit, or takes it back.
    fn toggle(&mut self, [row, column]: Cell, digit: u8) {
        let [rows, columns, boxes] = &mut self.0;
        rows[row] ^= 1 << digit;
        columns[column] ^= 1 << digit;
        boxes[row / 3 * 3 + column / 3] ^= 1 << digit;
    }
}

/// The latest grid's text, which ends soon after the last bar.
fn find_grid(board: &str) -> &[u8; GRID_LENGTH] {
    let last_bar = board.bytes().rposition(|byte| byte == b'|').expect("there is a grid");
    board.as_bytes()[last_bar - LAST_BAR..].first_chunk().expect("the grid is whole")
}

fn symbol(grid: &[u8; GRID_LENGTH], [row, column]: Cell) -> u8 {
    grid[ROW_STARTS[row] + COLUMN_OFFSETS[column]]
}

/// The latest grid's digits and its empty cells.
fn read(board: &str) -> (Used, Vec<Cell>) {
    let grid = find_grid(board);
    let (mut used, mut empty) = (Used::default(), Vec::with_capacity(81));
    for row in 0..9 {
        for column in 0..9 {
            match symbol(grid, [row, column]) {
                b'.' => empty.push([row, column]),
                digit => used.toggle([row, column], digit - b'0'),
            }
        }
    }
    (used, empty)
}

/// The first step of a solution, found by backtracking from the cell with the fewest candidates.
fn solve(used: &mut Used, empty: &mut [Cell]) -> Option<(Cell, u8)> {
    let tightest = (0..empty.len()).min_by_key(|at| used.candidates(empty[*at]).count_ones())?;
    empty.swap(0, tightest);
    let (&mut cell, rest) = empty.split_first_mut()?;
    let digit = used.fitting(cell).find(|digit| {
        used.toggle(cell, *digit);
        let solved = rest.is_empty() || solve(used, rest).is_some();
        used.toggle(cell, *digit);
        solved
    })?;
    Some((cell, digit))
}

/// `format!` would cost more than reading the grid.
fn spell([row, column]: Cell, digit: u8) -> String {
    let text = [b'[', b'1' + row as u8, b' ', b'1' + column as u8, b' ', b'0' + digit, b']'];
    String::from_utf8(text.into()).expect("it is ASCII")
}

pub fn legal_actions(board: &str) -> Vec<String> {
    let (used, empty) = read(board);
    empty.iter().flat_map(|cell| used.fitting(*cell).map(|digit| spell(*cell, digit))).collect()
}

pub fn propose_action(board: &str) -> String {
    let (mut used, mut empty) = read(board);
    // A cell with one candidate needs no search.
    let mut forced = empty.clone();
    forced.retain(|cell| used.candidates(*cell).is_power_of_two());
    if let Some(cell) = forced.choose(&mut rand::rng()) {
        return spell(*cell, used.candidates(*cell).ilog2() as u8);
    }
    match solve(&mut used, &mut empty) {
        Some((cell, digit)) => spell(cell, digit),
        // The built-in game goes on after a wrong digit, with no solution left.
        None => legal_actions(board).choose(&mut rand::rng()).expect("a digit fits").clone(),
    }
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    let Some([row @ 1..=9, column @ 1..=9, digit @ 1..=9]) =
        bracketed(action).find_map(spaced_numbers)
    else {
        return false;
    };
    let (grid, row, column) = (find_grid(board), row - 1, column - 1);
    let lacks = |cell| symbol(grid, cell) != b'0' + digit as u8;
    let (top, left) = (row / 3 * 3, column / 3 * 3);
    symbol(grid, [row, column]) == b'.'
        && (0..9)
            .all(|n| lacks([row, n]) && lacks([n, column]) && lacks([top + n / 3, left + n % 3]))
}
