//! Plays a random legal move in `othello` or in any `textarena:Othello-v0`.

use rand::seq::IndexedRandom;
use roundpen_guest::{find_action, numbers};

const DIRECTIONS: [(isize, isize); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

struct Position<'a> {
    me: u8,
    /// Rows of the latest board, as `.|B|W|`.
    rows: Vec<&'a [u8]>,
}

impl<'a> Position<'a> {
    fn read(board: &'a str) -> Self {
        let me = if board.contains("playing Black (B)") { b'B' } else { b'W' };
        let cells = |line: &'a str| Some(line.split_once('|')?.1.as_bytes());
        let from_the_end = board.rsplit('\n').map(cells).skip_while(Option::is_none);
        let mut rows: Vec<_> = from_the_end.map_while(|row| row).collect();
        rows.reverse();
        Self { me, rows }
    }

    fn at(&self, row: usize, column: usize) -> Option<u8> {
        self.rows.get(row)?.get(column.checked_mul(2)?).copied()
    }

    fn turns_discs(&self, [row, column]: [usize; 2]) -> bool {
        self.at(row, column) == Some(b'.')
            && DIRECTIONS.iter().any(|&(down, right)| {
                let (mut r, mut c, mut passed) = (row, column, 0);
                loop {
                    (r, c) = (r.wrapping_add_signed(down), c.wrapping_add_signed(right));
                    match self.at(r, c) {
                        None | Some(b'.') => return false,
                        Some(disc) if disc == self.me => return passed > 0,
                        Some(_) => passed += 1,
                    }
                }
            })
    }

    fn moves(&self) -> Vec<[usize; 2]> {
        let size = self.rows.len();
        let squares = (0..size).flat_map(|row| (0..size).map(move |column| [row, column]));
        squares.filter(|square| self.turns_discs(*square)).collect()
    }
}

fn spell([row, column]: &[usize; 2]) -> String {
    format!("[{row}, {column}]")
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
