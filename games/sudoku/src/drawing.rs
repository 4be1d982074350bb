//! The grid as text, laid out as in TextArena so that one harness reads both.

use roundpen_guest::ascii;

use crate::grid::Grid;

const EMPTY_GRID: [u8; 412] = *b"   C1 C2 C3   C4 C5 C6   C7 C8 C9
R1  .  .  . |  .  .  . |  .  .  .
R2  .  .  . |  .  .  . |  .  .  .
R3  .  .  . |  .  .  . |  .  .  .
------------+----------+-----------
R4  .  .  . |  .  .  . |  .  .  .
R5  .  .  . |  .  .  . |  .  .  .
R6  .  .  . |  .  .  . |  .  .  .
------------+----------+-----------
R7  .  .  . |  .  .  . |  .  .  .
R8  .  .  . |  .  .  . |  .  .  .
R9  .  .  . |  .  .  . |  .  .  .
";
const ROW_STARTS: [usize; 9] = [34, 68, 102, 172, 206, 240, 310, 344, 378];
const COLUMN_OFFSETS: [usize; 9] = [4, 7, 10, 15, 18, 21, 26, 29, 32];

/// Changed with the grid, so that showing it is one copy.
#[derive(Clone)]
pub struct Picture([u8; EMPTY_GRID.len()]);

impl Picture {
    pub fn of(grid: &Grid) -> Self {
        let mut picture = Self(EMPTY_GRID);
        grid.digits().iter().enumerate().for_each(|(cell, digit)| picture.write(cell, *digit));
        picture
    }

    pub fn write(&mut self, cell: usize, digit: u8) {
        self.0[ROW_STARTS[cell / 9] + COLUMN_OFFSETS[cell % 9]] = b".123456789"[digit as usize];
    }

    pub fn text(&self) -> &str {
        ascii(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_take_the_places_of_the_dots_in_reading_order() {
        let places = ROW_STARTS.map(|start| COLUMN_OFFSETS.map(|offset| start + offset));
        let dots: Vec<_> = (0..EMPTY_GRID.len()).filter(|at| EMPTY_GRID[*at] == b'.').collect();
        assert_eq!(places.as_flattened(), dots);
        let mut grid = Grid::EMPTY;
        grid.write(4 * 9 + 2, 7);
        assert!(Picture::of(&grid).text().contains("\nR5  .  .  7 |  .  .  . |  .  .  .\n"));
    }
}
