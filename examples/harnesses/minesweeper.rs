//! Opens a random covered cell in `minesweeper` or in any `textarena:Minesweeper-v0`.

use rand::Rng;
use roundpen_guest::{bracketed, spaced_numbers, spell_action};

/// The latest board, whose rows read ` 3  .  1  0 `: three places for the label and each cell.
struct Field<'a> {
    rows: usize,
    columns: usize,
    width: usize,
    text: &'a [u8],
}

impl<'a> Field<'a> {
    /// The board's last row is the last line that ends in a space. Its label gives the height.
    fn read(board: &'a str) -> Self {
        let text = board.as_bytes();
        let end = text.windows(2).rposition(|pair| pair == b" \n").expect("there is a board") + 1;
        let start = text[..end].iter().rposition(|byte| *byte == b'\n').expect("it has rows") + 1;
        let label = text[start..start + 2].iter().filter(|byte| byte.is_ascii_digit());
        let last_row = label.fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        let width = end + 1 - start;
        let text = &text[start - last_row * width..];
        Self { rows: last_row + 1, columns: width / 3 - 1, width, text }
    }

    fn is_covered(&self, [row, column]: [usize; 2]) -> bool {
        row < self.rows
            && column < self.columns
            && self.text[row * self.width + 3 * column + 4] == b'.'
    }
}

fn spell(square: [usize; 2]) -> String {
    spell_action("[", square, " ")
}

pub fn legal_actions(board: &str) -> Vec<String> {
    let field = Field::read(board);
    let squares =
        (0..field.rows).flat_map(|row| (0..field.columns).map(move |column| [row, column]));
    squares.filter(|square| field.is_covered(*square)).map(spell).collect()
}

pub fn propose_action(board: &str) -> String {
    let (field, mut rng) = (Field::read(board), rand::rng());
    // The mines stay covered, so a few draws find a cell.
    loop {
        let square = [rng.random_range(0..field.rows), rng.random_range(0..field.columns)];
        if field.is_covered(square) {
            return spell(square);
        }
    }
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    bracketed(action)
        .find_map(spaced_numbers)
        .is_some_and(|square| Field::read(board).is_covered(square))
}
