//! What the player sees, as text. It changes with the field, so that showing it is one copy.

use roundpen_guest::{ascii, push_number, write_number};

use crate::field::{Field, Sight, Square};

/// Rows such as ` 3  .  1  0 ` under column numbers, each with a newline before it.
#[derive(Clone)]
pub struct Picture {
    text: Vec<u8>,
    width: usize,
}

impl Picture {
    pub fn covered(rows: usize, columns: usize) -> Self {
        // Three places for a line's label and for each cell.
        let width = 1 + 3 * (columns + 1);
        let mut picture = Self { text: vec![b' '; width * (rows + 1)], width };
        picture.text.iter_mut().step_by(width).for_each(|first| *first = b'\n');
        for column in 0..columns {
            write_number(&mut picture.text[4 + 3 * column..][..2], column);
        }
        for row in 0..rows {
            write_number(&mut picture.text[(row + 1) * width + 1..][..2], row);
            (0..columns).for_each(|column| picture.show([row, column], Sight::Covered));
        }
        picture
    }

    pub fn show(&mut self, [row, column]: Square, sight: Sight) {
        self.text[(row + 1) * self.width + 5 + 3 * column] = match sight {
            Sight::Covered => b'.',
            Sight::MinesAround(count) => b'0' + count,
            Sight::Mine => b'*',
        };
    }
}

/// The introduction, the turns left, and the field.
pub fn draw(introduction: &str, turns_left: u32, field: &Field) -> String {
    let picture = ascii(&field.picture.text);
    let mut text = String::with_capacity(introduction.len() + picture.len() + 32);
    text.push_str(introduction);
    push_number(&mut text, "\n\nTurns left: ", turns_left as usize);
    text.push_str(picture);
    text.push('\n');
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_open_cells_show_what_they_hold() {
        let mut field = Field::new(2, 3);
        field.lay_mine([0, 0]);
        field.lay_mine([1, 0]);
        field.open([0, 1]);
        field.open([1, 0]);
        let grid = "    0  1  2 \n 0  .  2  . \n 1  *  .  . \n";
        assert_eq!(draw("Hello", 100, &field), format!("Hello\n\nTurns left: 100\n{grid}"));
    }
}
