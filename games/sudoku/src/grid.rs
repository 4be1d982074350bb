//! The rules, with no text.

pub const CELLS: usize = 81;

/// A set of digits: bit 1 for the digit 1, and so on.
pub type Digits = u16;
const ALL_DIGITS: Digits = 0b11_1111_1110;

const UNIT_NAMES: [&str; 3] = ["row", "column", "box"];

/// Each cell's row (0 to 8), column (9 to 17) and box (18 to 26).
const UNITS: [[u8; 3]; CELLS] = {
    let mut units = [[0; 3]; CELLS];
    let mut cell = 0;
    while cell < CELLS as u8 {
        let (row, column) = (cell / 9, cell % 9);
        units[cell as usize] = [row, 9 + column, 18 + row / 3 * 3 + column / 3];
        cell += 1;
    }
    units
};

/// Cells are numbered row after row, and hold 0 while empty. No unit holds a digit twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    digits: [u8; CELLS],
    used: [Digits; 27],
}

impl Grid {
    pub const EMPTY: Self = Self { digits: [0; CELLS], used: [0; 27] };

    pub fn digits(&self) -> &[u8; CELLS] {
        &self.digits
    }

    pub fn empty_cells(&self) -> impl Iterator<Item = usize> {
        (0..CELLS).filter(|cell| self.digits[*cell] == 0)
    }

    /// What an empty cell's row, column and box still lack.
    pub fn candidates(&self, cell: usize) -> Digits {
        UNITS[cell].iter().fold(ALL_DIGITS, |free, unit| free & !self.used[*unit as usize])
    }

    /// The name of a unit of the cell that already has the digit.
    pub fn clash(&self, cell: usize, digit: u8) -> Option<&'static str> {
        let has_digit = |unit: &u8| self.used[*unit as usize] >> digit & 1 == 1;
        UNITS[cell].iter().position(has_digit).map(|kind| UNIT_NAMES[kind])
    }

    /// The cell must be empty, and the digit one of its candidates.
    pub fn write(&mut self, cell: usize, digit: u8) {
        self.digits[cell] = digit;
        for unit in UNITS[cell] {
            self.used[unit as usize] |= 1 << digit;
        }
    }

    pub fn erase(&mut self, cell: usize) {
        let digit = std::mem::take(&mut self.digits[cell]);
        for unit in UNITS[cell] {
            self.used[unit as usize] &= !(1 << digit);
        }
    }
}

/// From the lowest up.
pub fn each(mut digits: Digits) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (digits != 0).then_some(digits.trailing_zeros() as u8)?;
        digits &= digits - 1;
        Some(lowest)
    })
}
