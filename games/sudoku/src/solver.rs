//! Backtracking with a limit on its effort.

use crate::grid::{Grid, each};

/// The most digits that one search may try.
const MAX_TRIES: u32 = 5000;

#[derive(Debug, PartialEq, Eq)]
pub enum Search {
    Solved,
    Impossible,
    GaveUp,
}

/// Fills the grid if it can, and otherwise leaves it as it was.
pub fn solve(grid: &mut Grid) -> Search {
    let mut empty: Vec<usize> = grid.empty_cells().collect();
    let mut tries_left = MAX_TRIES;
    fill(grid, &mut empty, &mut tries_left)
}

fn fill(grid: &mut Grid, empty: &mut [usize], tries_left: &mut u32) -> Search {
    let Some(tightest) = tightest(grid, empty) else { return Search::Solved };
    empty.swap(0, tightest);
    let cell = empty[0];
    for digit in each(grid.candidates(cell)) {
        if *tries_left == 0 {
            return Search::GaveUp;
        }
        *tries_left -= 1;
        grid.write(cell, digit);
        let search = fill(grid, &mut empty[1..], tries_left);
        if search != Search::Solved {
            grid.erase(cell);
        }
        if search != Search::Impossible {
            return search;
        }
    }
    Search::Impossible
}

/// Where in `empty` a cell with the fewest candidates, or with no choice, stands.
fn tightest(grid: &Grid, empty: &[usize]) -> Option<usize> {
    let (mut best, mut fewest) = (None, u32::MAX);
    for (place, cell) in empty.iter().enumerate() {
        let count = grid.candidates(*cell).count_ones();
        if count <= 1 {
            return Some(place);
        }
        if count < fewest {
            (best, fewest) = (Some(place), count);
        }
    }
    best
}
