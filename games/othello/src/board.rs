//! The rules, with no text.

pub const MAX_SIZE: usize = 16;

/// A border of empty cells ends every ray, so that walking one needs no bounds.
const WIDTH: usize = MAX_SIZE + 2;
const ROW: isize = WIDTH as isize;
const DIRECTIONS: [isize; 8] = [-ROW - 1, -ROW, -ROW + 1, -1, 1, ROW - 1, ROW, ROW + 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Black,
    White,
}

impl Colour {
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }
}

/// A row and a column.
pub type Square = [usize; 2];

#[derive(Clone)]
pub struct Board {
    pub size: usize,
    cells: [Option<Colour>; WIDTH * WIDTH],
}

impl Board {
    pub fn opening(size: usize) -> Self {
        let mut board = Self { size, cells: [None; WIDTH * WIDTH] };
        let (low, high) = (size / 2 - 1, size / 2);
        for square in [[low, low], [low, high], [high, low], [high, high]] {
            let colour = if square[0] == square[1] { Colour::White } else { Colour::Black };
            board.cells[index(square)] = Some(colour);
        }
        board
    }

    pub fn at(&self, square: Square) -> Option<Colour> {
        self.cells[index(square)]
    }

    pub fn row(&self, row: usize) -> &[Option<Colour>] {
        &self.cells[index([row, 0])..][..self.size]
    }

    pub fn count(&self, colour: Colour) -> usize {
        self.cells.iter().filter(|cell| **cell == Some(colour)).count()
    }

    pub fn can_place(&self, colour: Colour, square: Square) -> bool {
        self.at(square).is_none()
            && DIRECTIONS.iter().any(|step| self.trapped(colour, index(square), *step) > 0)
    }

    pub fn placements(&self, colour: Colour) -> impl Iterator<Item = Square> {
        (0..self.size)
            .flat_map(|row| (0..self.size).map(move |column| [row, column]))
            .filter(move |square| self.can_place(colour, *square))
    }

    pub fn place(&mut self, colour: Colour, square: Square) {
        let start = index(square);
        for step in DIRECTIONS {
            for distance in 0..=self.trapped(colour, start, step) {
                self.cells[start.wrapping_add_signed(step * distance)] = Some(colour);
            }
        }
    }

    /// How many discs lie between `start` and the next one of `colour` in one direction.
    fn trapped(&self, colour: Colour, start: usize, step: isize) -> isize {
        let mut distance = 1;
        loop {
            match self.cells[start.wrapping_add_signed(step * distance)] {
                None => return 0,
                Some(found) if found == colour => return distance - 1,
                Some(_) => distance += 1,
            }
        }
    }
}

fn index([row, column]: Square) -> usize {
    (row + 1) * WIDTH + column + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn perft(board: &Board, colour: Colour, depth: u32) -> usize {
        let after = |square| {
            let mut next = board.clone();
            next.place(colour, square);
            perft(&next, colour.other(), depth - 1)
        };
        if depth == 0 { 1 } else { board.placements(colour).map(after).sum() }
    }

    /// OEIS A124004. Nobody has to pass this early.
    #[test]
    fn perft_matches_the_published_counts() {
        let counts = [1, 2, 3, 4, 5, 6, 7, 8].map(|n| perft(&Board::opening(8), Colour::Black, n));
        assert_eq!(counts, [4, 12, 56, 244, 1396, 8200, 55_092, 390_216]);
    }
}
