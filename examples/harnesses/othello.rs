//! Plays a random legal move in `othello` or in any `textarena:Othello-v0`.

use rand::seq::IndexedRandom;
use roundpen_guest::{find_action, numbers, spell_action};

/// Room for the largest board, with an empty border that ends every line.
const WIDTH: usize = 18;
const ROW: isize = WIDTH as isize;
const DIRECTIONS: [isize; 8] = [-ROW - 1, -ROW, -ROW + 1, -1, 1, ROW - 1, ROW, ROW + 1];

struct Position {
    mine: u8,
    theirs: u8,
    size: usize,
    cells: [u8; WIDTH * WIDTH],
}

impl Position {
    /// The latest board ends at the last bar. Its rows read `3|.|B|W|.|`.
    fn read(board: &str) -> Self {
        let black = board.contains("playing Black (B)");
        let (mine, theirs) = if black { (b'B', b'W') } else { (b'W', b'B') };
        let text = board.as_bytes();
        let mut end = board.rfind('|').expect("the observation has a board");
        let size = text[..end].iter().rev().take_while(|byte| !byte.is_ascii_digit()).count() / 2;
        let mut cells = [b'.'; WIDTH * WIDTH];
        for row in (0..size).rev() {
            let start = end - 2 * size;
            for (column, pair) in text[start..end].chunks_exact(2).enumerate() {
                cells[(row + 1) * WIDTH + column + 1] = pair[1];
            }
            end = start - if row < 10 { "|\n9".len() } else { "|\n10".len() };
        }
        Self { mine, theirs, size, cells }
    }

    fn turns_discs(&self, [row, column]: [usize; 2]) -> bool {
        if row >= self.size || column >= self.size {
            return false;
        }
        let start = (row + 1) * WIDTH + column + 1;
        self.cells[start] == b'.'
            && DIRECTIONS.into_iter().any(|step| {
                let first = start.wrapping_add_signed(step);
                let mut cell = first;
                while self.cells[cell] == self.theirs {
                    cell = cell.wrapping_add_signed(step);
                }
                cell != first && self.cells[cell] == self.mine
            })
    }

    fn moves(&self) -> Vec<[usize; 2]> {
        let mut moves = Vec::with_capacity(32);
        for row in 0..self.size {
            let squares = (0..self.size).map(|column| [row, column]);
            moves.extend(squares.filter(|square| self.turns_discs(*square)));
        }
        moves
    }
}

fn spell(square: &[usize; 2]) -> String {
    spell_action("[", *square, ", ")
}

pub fn legal_actions(board: &str) -> Vec<String> {
    Position::read(board).moves().iter().map(spell).collect()
}

pub fn propose_action(board: &str) -> String {
    Position::read(board).moves().choose(&mut rand::rng()).map_or("[pass]".into(), spell)
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    let position = Position::read(board);
    // TextArena asks a blocked player to move, and takes any text as a pass.
    find_action(action, numbers).is_some_and(|square| position.turns_discs(square))
        || position.moves().is_empty()
}
