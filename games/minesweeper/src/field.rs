//! The rules.

use rand::{Rng, RngExt};

use crate::drawing::Picture;

/// A row and a column.
pub type Square = [usize; 2];

#[derive(Clone, Copy, Default)]
struct Cell {
    mined: bool,
    open: bool,
    mines_around: u8,
}

/// All that the player may know of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Covered,
    MinesAround(u8),
    Mine,
}

impl Cell {
    fn sight(&self) -> Sight {
        match (self.open, self.mined) {
            (false, _) => Sight::Covered,
            (true, false) => Sight::MinesAround(self.mines_around),
            (true, true) => Sight::Mine,
        }
    }
}

#[derive(Clone)]
pub struct Field {
    pub rows: usize,
    pub columns: usize,
    /// How many cells without a mine are still covered.
    pub safe_left: usize,
    pub picture: Picture,
    /// With a border of open cells, so that every square has eight neighbours.
    cells: Vec<Cell>,
}

impl Field {
    /// Covered, and with no mines yet.
    pub fn new(rows: usize, columns: usize) -> Self {
        let cells = vec![Cell { open: true, ..Cell::default() }; (rows + 2) * (columns + 2)];
        let picture = Picture::covered(rows, columns);
        let mut field = Self { rows, columns, safe_left: rows * columns, picture, cells };
        for row in 0..rows {
            let start = field.index([row, 0]);
            field.cells[start..][..columns].fill(Cell::default());
        }
        field
    }

    pub fn sight(&self, square: Square) -> Sight {
        self.cells[self.index(square)].sight()
    }

    /// Lays `count` mines, none on or beside `spared`. There must be room for them.
    pub fn lay_mines(&mut self, count: usize, spared: Square, rng: &mut impl Rng) {
        let mut sites: Vec<u32> = (0..(self.rows * self.columns) as u32).collect();
        let around = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
        let columns = around(spared[1], self.columns);
        for start in around(spared[0], self.rows).rev().map(|row| row * self.columns) {
            sites.drain(start + columns.start..start + columns.end);
        }
        for _ in 0..count {
            let chosen = rng.random_range(0..sites.len() as u32);
            let site = sites.swap_remove(chosen as usize) as usize;
            self.lay_mine([site / self.columns, site % self.columns]);
        }
    }

    pub fn lay_mine(&mut self, square: Square) {
        let index = self.index(square);
        self.cells[index].mined = true;
        self.safe_left -= 1;
        for neighbour in self.neighbours(index) {
            self.cells[neighbour].mines_around += 1;
        }
    }

    /// Opens a covered square, and spreads from every cell that has no mine around it.
    pub fn open(&mut self, square: Square) {
        let start = self.index(square);
        self.cells[start].open = true;
        if self.cells[start].mined {
            return self.picture.show(square, Sight::Mine);
        }
        let mut opened = Vec::with_capacity(self.safe_left);
        opened.push(start);
        while let Some(index) = opened.pop() {
            self.safe_left -= 1;
            let (width, mines) = (self.columns + 2, self.cells[index].mines_around);
            self.picture.show([index / width - 1, index % width - 1], Sight::MinesAround(mines));
            if mines == 0 {
                for neighbour in self.neighbours(index) {
                    if !std::mem::replace(&mut self.cells[neighbour].open, true) {
                        opened.push(neighbour);
                    }
                }
            }
        }
    }

    fn index(&self, [row, column]: Square) -> usize {
        (row + 1) * (self.columns + 2) + column + 1
    }

    fn neighbours(&self, index: usize) -> [usize; 8] {
        let (above, below) = (index - self.columns - 2, index + self.columns + 2);
        [above - 1, above, above + 1, index - 1, index + 1, below - 1, below, below + 1]
    }
}

#[cfg(test)]
mod tests {
    use super::Sight::{Covered, MinesAround};
    use super::*;

    #[test]
    fn opening_spreads_until_it_meets_numbers() {
        let mut field = Field::new(3, 4);
        field.lay_mine([0, 2]);
        field.lay_mine([1, 2]);
        field.open([1, 0]);
        for (row, mines) in [2, 2, 1].into_iter().enumerate() {
            let sights = [0, 1, 2, 3].map(|column| field.sight([row, column]));
            assert_eq!(sights, [MinesAround(0), MinesAround(mines), Covered, Covered]);
        }
        assert_eq!(field.safe_left, 4);
    }

    #[test]
    fn opening_a_number_opens_nothing_else() {
        let mut field = Field::new(4, 4);
        field.lay_mine([0, 0]);
        field.open([1, 1]);
        assert_eq!((field.sight([1, 1]), field.safe_left), (MinesAround(1), 14));
    }
}
