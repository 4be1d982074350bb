//! Opens a random covered cell in `minesweeper` or in any `textarena:Minesweeper-v0`.

use rand::Rng;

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

/// For numbers below 100. `format!` would cost more than reading the board.
fn spell(square: [usize; 2]) -> String {
    let mut action = String::with_capacity(8);
    for (lead, number) in ['[', ' '].into_iter().zip(square) {
        action.push(lead);
        if number >= 10 {
            action.push(char::from(b'0' + (number / 10) as u8));
        }
        action.push(char::from(b'0' + (number % 10) as u8));
    }
    action.push(']');
    action
}

/// The first `[row column]`. The game allows no comma or padding, so `find_action` will not do.
fn read_action(text: &str) -> Option<[usize; 2]> {
    let text = text.as_bytes();
    if !text.iter().any(|byte| matches!(byte, b'[' | b']')) {
        return spaced_numbers(text);
    }
    let mut opened = text.split(|byte| *byte == b'[').skip(1);
    opened.find_map(|rest| spaced_numbers(&rest[..rest.iter().position(|byte| *byte == b']')?]))
}

fn spaced_numbers(text: &[u8]) -> Option<[usize; 2]> {
    let mut words = text.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
    let mut numbers = [0usize; 2];
    for number in &mut numbers {
        for byte in words.next().filter(|word| !word.is_empty())? {
            let digit = char::from(*byte).to_digit(10)?;
            *number = number.saturating_mul(10).saturating_add(digit as usize);
        }
    }
    words.next().is_none().then_some(numbers)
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
    read_action(action).is_some_and(|square| Field::read(board).is_covered(square))
}
