//! The rules, with no text.

use rand::{Rng, RngExt};

pub const MAX_SIZE: usize = 10;

/// A tile's power of two, or 0 for an empty cell.
pub type Rank = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];
}

#[derive(Clone)]
pub struct Board {
    pub size: usize,
    /// The sum of all tiles that merging has made.
    pub score: u32,
    ranks: [Rank; MAX_SIZE * MAX_SIZE],
}

impl Board {
    pub fn empty(size: usize) -> Self {
        Self { size, score: 0, ranks: [0; MAX_SIZE * MAX_SIZE] }
    }

    /// Row after row.
    pub fn ranks(&self) -> &[Rank] {
        &self.ranks[..self.size * self.size]
    }

    pub fn highest_rank(&self) -> Rank {
        self.ranks().iter().fold(0, |highest, rank| highest.max(*rank))
    }

    /// Puts a 2, or one time in ten a 4, on an empty cell. A slide always leaves one.
    pub fn add_tile(&mut self, rng: &mut impl Rng) {
        // Drawing again is cheaper than listing the empty cells, and as fair.
        let cell = loop {
            let cell = rng.random_range(0..self.ranks().len() as u32) as usize;
            if self.ranks[cell] == 0 {
                break cell;
            }
        };
        self.ranks[cell] = if rng.random_range(0..10u32) == 0 { 2 } else { 1 };
    }

    pub fn can_slide(&self, direction: Direction) -> bool {
        (0..self.size).any(|line| {
            let (wall, step) = self.line(direction, line);
            (1..self.size as isize).any(|distance| {
                let cell = wall.wrapping_add_signed(step * distance);
                let (rank, ahead) = (self.ranks[cell], self.ranks[cell.wrapping_add_signed(-step)]);
                rank != 0 && (ahead == 0 || ahead == rank)
            })
        })
    }

    pub fn is_stuck(&self) -> bool {
        !self.ranks().contains(&0) && !Direction::ALL.into_iter().any(|way| self.can_slide(way))
    }

    pub fn slide(&mut self, direction: Direction) {
        for line in 0..self.size {
            let (wall, step) = self.line(direction, line);
            // The last tile to land can take a merge, unless it came from one.
            let (mut free, mut mergeable) = (wall, 0);
            for distance in 0..self.size as isize {
                match std::mem::take(&mut self.ranks[wall.wrapping_add_signed(step * distance)]) {
                    0 => {}
                    rank if rank == mergeable => {
                        self.ranks[free.wrapping_add_signed(-step)] = rank + 1;
                        self.score += 2 << rank;
                        mergeable = 0;
                    }
                    rank => {
                        self.ranks[free] = rank;
                        (free, mergeable) = (free.wrapping_add_signed(step), rank);
                    }
                }
            }
        }
    }

    /// The cell of a row or column that tiles slide towards, and the step away from it.
    fn line(&self, direction: Direction, line: usize) -> (usize, isize) {
        let size = self.size;
        match direction {
            Direction::Up => (line, size as isize),
            Direction::Down => (size * (size - 1) + line, -(size as isize)),
            Direction::Left => (size * line, 1),
            Direction::Right => (size * line + size - 1, -1),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;

    fn board(ranks: &[Rank]) -> Board {
        let mut board = Board::empty(ranks.len().isqrt());
        board.ranks[..ranks.len()].copy_from_slice(ranks);
        board
    }

    fn slid(ranks: &[Rank], direction: Direction) -> Board {
        let mut board = board(ranks);
        board.slide(direction);
        board
    }

    #[test]
    fn a_tile_merges_once_a_move_and_scores_what_it_becomes() {
        let rows = [[1, 1, 1, 1], [1, 1, 2, 0], [2, 0, 0, 2], [1, 2, 1, 0]];
        let after = slid(rows.as_flattened(), Direction::Left);
        let expected = [[2, 2, 0, 0], [2, 2, 0, 0], [3, 0, 0, 0], [1, 2, 1, 0]];
        assert_eq!((after.ranks(), after.score), (expected.as_flattened(), 20));
    }

    #[test]
    fn of_three_equal_tiles_the_two_nearest_the_wall_merge() {
        let after = Direction::ALL.map(|direction| slid(&[1; 9], direction).ranks().to_vec());
        assert_eq!(after[0], [2, 2, 2, 1, 1, 1, 0, 0, 0]);
        assert_eq!(after[1], [0, 0, 0, 1, 1, 1, 2, 2, 2]);
        assert_eq!(after[2], [2, 1, 0, 2, 1, 0, 2, 1, 0]);
        assert_eq!(after[3], [0, 1, 2, 0, 1, 2, 0, 1, 2]);
    }

    #[test]
    fn a_slide_is_possible_exactly_when_it_changes_the_board() {
        for code in 1..3u32.pow(9) {
            let ranks: Vec<Rank> = (0..9).map(|cell| (code / 3u32.pow(cell) % 3) as u8).collect();
            let changes = Direction::ALL.map(|direction| slid(&ranks, direction).ranks() != ranks);
            assert_eq!(Direction::ALL.map(|way| board(&ranks).can_slide(way)), changes);
            assert_eq!(board(&ranks).is_stuck(), changes == [false; 4]);
        }
    }

    #[test]
    fn one_new_tile_in_ten_is_a_four() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let fours = (0..10_000).filter(|_| {
            let mut board = board(&[5, 5, 0, 5]);
            board.add_tile(&mut rng);
            board.ranks() == [5, 5, 2, 5]
        });
        assert!((900..1100).contains(&fours.count()));
    }
}
