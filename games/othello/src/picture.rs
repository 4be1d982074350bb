//! The board as text, changed with the board so that showing it is one copy.

use roundpen_guest::{ascii, push_number};

use crate::board::{Board, Colour, MAX_SIZE, Square};

/// Rows such as `3|.|B|W|.|` under the columns' numbers.
#[derive(Clone)]
pub struct Picture {
    text: Vec<u8>,
    /// Where each row's first square stands.
    rows: [usize; MAX_SIZE],
}

impl Picture {
    pub fn of(board: &Board) -> Self {
        let (mut text, mut rows) = (String::from(" "), [0; MAX_SIZE]);
        (0..board.size).for_each(|column| push_number(&mut text, " ", column));
        for (row, start) in rows.iter_mut().enumerate().take(board.size) {
            push_number(&mut text, "\n", row);
            *start = text.len() + 1;
            for column in 0..board.size {
                text.extend(['|', board.at([row, column]).map_or(b'.', letter).into()]);
            }
            text.push('|');
        }
        text.push('\n');
        Self { text: text.into_bytes(), rows }
    }

    pub fn put(&mut self, colour: Colour, [row, column]: Square) {
        self.text[self.rows[row] + 2 * column] = letter(colour);
    }

    pub fn text(&self) -> &str {
        ascii(&self.text)
    }
}

fn letter(colour: Colour) -> u8 {
    b"BW"[colour as usize]
}
