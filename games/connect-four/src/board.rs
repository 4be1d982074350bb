//! The grid of discs, kept also as the text that the players see, so that showing it is one copy.

use roundpen_guest::ascii;

const EMPTY: u8 = b'.';
const DISCS: [u8; 2] = *b"XO";
pub const LONGEST_SIDE: usize = u32::BITS as usize;
/// Empty columns at both sides, as far as a line could reach.
const MARGIN: usize = 3;

#[derive(Clone)]
pub struct Board {
    pub rows: usize,
    pub columns: usize,
    /// Bytes for each cell, with the space or line break after it.
    cell_width: usize,
    /// The columns' numbers, a rule, and the rows from the top, all of one length.
    picture: Vec<u8>,
    /// Each player's discs in each column, one bit a disc from the bottom up.
    stacks: [[u32; LONGEST_SIDE + 2 * MARGIN]; 2],
}

impl Board {
    pub fn empty(rows: usize, columns: usize) -> Self {
        let width = (columns - 1).to_string().len();
        let line = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> =
                (0..columns).map(|column| format!("{:>width$}", cell(column))).collect();
            cells.join(" ") + "\n"
        };
        let numbers = line(&|column| column.to_string());
        let rule = "-".repeat(numbers.len() - 1) + "\n";
        let cells = line(&|_| char::from(EMPTY).into()).repeat(rows);
        let picture = [numbers, rule, cells].concat().into_bytes();
        Self { rows, columns, cell_width: width + 1, picture, stacks: [[0; _]; 2] }
    }

    pub fn clear(&mut self) {
        self.stacks = [[0; _]; 2];
        let first = self.index(0, 0);
        for byte in &mut self.picture[first..] {
            *byte = if byte.is_ascii_alphabetic() { EMPTY } else { *byte };
        }
    }

    pub fn picture(&self) -> &str {
        ascii(&self.picture)
    }

    pub fn has_room(&self, column: usize) -> bool {
        self.picture[self.index(0, column)] == EMPTY
    }

    /// Returns whether the disc makes a line of four, or `None` if the column is full.
    pub fn drop_disc(&mut self, player: usize, column: usize) -> Option<bool> {
        let height =
            (self.stacks[0][MARGIN + column] | self.stacks[1][MARGIN + column]).count_ones();
        let index = self.index(self.rows.checked_sub(height as usize + 1)?, column);
        self.picture[index] = DISCS[player];
        let stacks = &mut self.stacks[player];
        stacks[MARGIN + column] |= 1 << height;

        // With no branch, since none could be predicted. An older line would have ended the game.
        let own = stacks[MARGIN + column];
        let mut lines = own & own >> 1 & own >> 2 & own >> 3;
        for &[a, b, c, d] in stacks[column..][..2 * MARGIN + 1].array_windows() {
            lines |= a & b & c & d | a & b >> 1 & c >> 2 & d >> 3 | a >> 3 & b >> 2 & c >> 1 & d;
        }
        Some(lines != 0)
    }

    fn index(&self, row: usize, column: usize) -> usize {
        ((row + 2) * self.columns + column + 1) * self.cell_width - 2
    }
}
