//! The grid of discs, kept as the text that the players see, so that showing it is one copy.

const EMPTY: u8 = b'.';
/// Rows down and columns to the right, one for each way that a line can lie.
const DIRECTIONS: [[isize; 2]; 4] = [[0, 1], [1, 0], [1, 1], [1, -1]];

#[derive(Clone)]
pub struct Board {
    pub rows: usize,
    pub columns: usize,
    /// Bytes for each cell, with the space or line break after it.
    cell_width: usize,
    /// The columns' numbers, a rule, and the rows from the top, all of one length.
    picture: Vec<u8>,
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
        Self { rows, columns, cell_width: width + 1, picture }
    }

    pub fn clear(&mut self) {
        let first = self.index(0, 0);
        for byte in &mut self.picture[first..] {
            *byte = if byte.is_ascii_alphabetic() { EMPTY } else { *byte };
        }
    }

    pub fn picture(&self) -> &str {
        str::from_utf8(&self.picture).expect("it is ASCII")
    }

    pub fn has_room(&self, column: usize) -> bool {
        self.picture[self.index(0, column)] == EMPTY
    }

    /// The row where the disc, a letter, comes to rest. `None` if the column is full.
    pub fn drop_disc(&mut self, disc: u8, column: usize) -> Option<usize> {
        let row = (0..self.rows).rfind(|row| self.picture[self.index(*row, column)] == EMPTY)?;
        let index = self.index(row, column);
        self.picture[index] = disc;
        Some(row)
    }

    pub fn is_in_line_of_four(&self, row: usize, column: usize) -> bool {
        let disc = self.picture[self.index(row, column)];
        let run = |down: isize, right: isize| {
            let matches = |distance: &isize| {
                let row = row.wrapping_add_signed(down * distance);
                let column = column.wrapping_add_signed(right * distance);
                row < self.rows
                    && column < self.columns
                    && self.picture[self.index(row, column)] == disc
            };
            (1..4).take_while(matches).count()
        };
        DIRECTIONS.into_iter().any(|[down, right]| run(down, right) + run(-down, -right) >= 3)
    }

    fn index(&self, row: usize, column: usize) -> usize {
        ((row + 2) * self.columns + column + 1) * self.cell_width - 2
    }
}
