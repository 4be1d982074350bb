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
    /// A square that each colour could take a turn ago, and mostly still can.
    last_found: [Square; 2],
}

impl Board {
    pub fn opening(size: usize) -> Self {
        let mut board = Self { size, cells: [None; WIDTH * WIDTH], last_found: [[0; 2]; 2] };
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

    pub fn can_move(&mut self, colour: Colour) -> bool {
        let last = Some(self.last_found[colour as usize]).filter(|it| self.can_place(colour, *it));
        let found = last.or_else(|| self.placements(colour).next());
        found.inspect(|square| self.last_found[colour as usize] = *square).is_some()
    }

    /// Tells `taken` of the square itself, and of each whose disc turns.
    pub fn place(&mut self, colour: Colour, square: Square, mut taken: impl FnMut(Square)) {
        let start = index(square);
        self.cells[start] = Some(colour);
        taken(square);
        for step in DIRECTIONS {
            for distance in 0..self.trapped(colour, start, step) {
                let cell = start.wrapping_add_signed(step * (distance + 1));
                self.cells[cell] = Some(colour);
                taken([cell / WIDTH - 1, cell % WIDTH - 1]);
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
            next.place(colour, square, |_| {});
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
