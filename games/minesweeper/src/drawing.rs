//! What the player sees, as text, without `write!`, which would cost more than the move.

use roundpen_guest::write_number;

use crate::field::{Field, Sight};

/// The introduction, the turns left, and rows such as ` 3  .  1  0 ` under column numbers.
pub fn draw(introduction: &str, turns_left: u32, field: &Field) -> String {
    let digits = turns_left.checked_ilog10().unwrap_or(0) as usize + 1;
    // A line has the newline before it, and three places for its label and for each cell.
    let width = 1 + 3 * (field.columns + 1);
    let mut text = vec![b' '; digits + width * (field.rows + 1)];
    let (turns, grid) = text.split_at_mut(digits);
    write_number(turns, turns_left as usize);

    let (header, lines) = grid.split_at_mut(width);
    header[0] = b'\n';
    for (column, label) in header[4..].chunks_exact_mut(3).enumerate() {
        write_number(&mut label[..2], column);
    }
    for (row, line) in lines.chunks_exact_mut(width).enumerate() {
        line[0] = b'\n';
        write_number(&mut line[1..3], row);
        for (cell, sight) in line[4..].chunks_exact_mut(3).zip(field.row(row)) {
            cell[1] = match sight {
                Sight::Covered => b'.',
                Sight::MinesAround(count) => b'0' + count,
                Sight::Mine => b'*',
            };
        }
    }
    [introduction, "\n\nTurns left: ", str::from_utf8(&text).expect("it is ASCII"), "\n"].concat()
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
