//! Random puzzles with one solution. Every loop and search here has a fixed bound.

use std::array;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::grid::{CELLS, Grid, each};
use crate::solver::{Search, solve};

pub fn full_grid(rng: &mut impl Rng) -> Grid {
    // The boxes of a diagonal share no unit, so that any order of digits will do in each.
    let mut grid = Grid::EMPTY;
    for corner in [0, 30, 60] {
        for (place, digit) in shuffled_digits(rng).into_iter().enumerate() {
            grid.write(corner + place / 3 * 9 + place % 3, digit);
        }
    }
    let digits = match solve(&mut grid) {
        Search::Solved => *grid.digits(),
        Search::Impossible | Search::GaveUp => shifted_rows(),
    };
    // The solver tries low digits first. Renaming them takes that bias away.
    let names = shuffled_digits(rng);
    let mut renamed = Grid::EMPTY;
    for (cell, digit) in digits.into_iter().enumerate() {
        renamed.write(cell, names[digit as usize - 1]);
    }
    renamed
}

/// Erases cells in random order until `clues` are left or every cell has been tried.
pub fn puzzle(solution: &Grid, clues: usize, rng: &mut impl Rng) -> Grid {
    let mut cells: [usize; CELLS] = array::from_fn(|cell| cell);
    cells.shuffle(rng);
    let (mut puzzle, mut left) = (solution.clone(), CELLS);
    for cell in cells {
        if left == clues {
            break;
        }
        let digit = solution.digits()[cell];
        puzzle.erase(cell);
        if is_forced(&puzzle, cell, digit) {
            left -= 1;
        } else {
            puzzle.write(cell, digit);
        }
    }
    puzzle
}

/// Whether it is proven that no other digit in the cell leads to a solution.
fn is_forced(puzzle: &Grid, cell: usize, digit: u8) -> bool {
    each(puzzle.candidates(cell) & !(1 << digit)).all(|other| {
        let mut trial = puzzle.clone();
        trial.write(cell, other);
        solve(&mut trial) == Search::Impossible
    })
}

fn shuffled_digits(rng: &mut impl Rng) -> [u8; 9] {
    let mut digits = [1, 2, 3, 4, 5, 6, 7, 8, 9];
    digits.shuffle(rng);
    digits
}

/// A full grid that needs no search.
fn shifted_rows() -> [u8; CELLS] {
    array::from_fn(|cell| ((cell / 9 * 3 + cell / 27 + cell) % 9 + 1) as u8)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;

    /// Straight from the rules, sharing nothing with `Grid` or the solver.
    fn fits(digits: &[u8; CELLS], cell: usize, digit: u8) -> bool {
        let (row, column) = (cell / 9, cell % 9);
        let corner = row / 3 * 27 + column / 3 * 3;
        (0..9)
            .flat_map(|n| [row * 9 + n, n * 9 + column, corner + n / 3 * 9 + n % 3])
            .all(|other| other == cell || digits[other] != digit)
    }

    fn is_solution(digits: &[u8; CELLS]) -> bool {
        (0..CELLS).all(|cell| digits[cell] != 0 && fits(digits, cell, digits[cell]))
    }

    fn count_solutions(digits: [u8; CELLS]) -> usize {
        let options = |cell| (1..=9).filter(move |digit| fits(&digits, cell, *digit));
        let empty = (0..CELLS).filter(|cell| digits[*cell] == 0);
        let Some(cell) = empty.min_by_key(|cell| options(*cell).count()) else { return 1 };
        let with = |digit| array::from_fn(|n| if n == cell { digit } else { digits[n] });
        options(cell).map(with).map(count_solutions).sum()
    }

    #[test]
    fn full_grids_obey_the_rules() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        assert!((0..1000).all(|_| is_solution(full_grid(&mut rng).digits())));
        assert!(is_solution(&shifted_rows()));
    }

    #[test]
    fn every_puzzle_has_one_solution_and_the_clues_asked_for_where_it_can() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for clues in 17..CELLS {
            let puzzle = puzzle(&full_grid(&mut rng), clues, &mut rng);
            assert_eq!(count_solutions(*puzzle.digits()), 1);
            let given = CELLS - puzzle.empty_cells().count();
            assert!((clues..=clues.max(30)).contains(&given), "{given} for {clues}");
        }
    }
}
