//! Sudoku in which any digit that fits is legal, whether or not it leads to the solution.

mod action;
mod drawing;
mod generator;
mod grid;
mod solver;

use drawing::Picture;
use grid::{CELLS, Grid, each};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_guest::{Description, Ending, Game, Options, Rejection, spell_action};

const RULES: &str = "Sudoku. Write a digit from 1 to 9 into an empty cell (.) whose row, column \
and 3x3 box do not have it yet. What is written stays. The puzzle has one solution, and a full grid \
wins. If no digit fits anywhere, the game ends and you are paid for the digits that were right. \
Answer with [row column digit], counting from 1, with single spaces between, such as [2 8 4].";
/// No puzzle with fewer clues has just one solution.
const MIN_CLUES: usize = 17;

/// A puzzle in progress. Its solution decides the reward, never what is legal.
#[derive(Clone)]
pub struct Sudoku {
    clues: usize,
    grid: Grid,
    picture: Picture,
    solution: Grid,
    /// How many cells were empty at the start.
    blanks: usize,
}

impl Sudoku {
    fn ending(&self) -> Option<Ending> {
        if self.grid.empty_cells().any(|cell| self.grid.candidates(cell) != 0) {
            return None;
        }
        let pairs = self.grid.digits().iter().zip(self.solution.digits());
        let missed = pairs.filter(|(written, right)| written != right).count();
        let reason = if missed == 0 { "the puzzle is solved" } else { "no digit fits any more" };
        Some(Ending::new([(self.blanks - missed) as f64 / self.blanks as f64], reason))
    }
}

impl Game for Sudoku {
    fn new(options: &mut Options) -> Result<Self, String> {
        let clues = options.get_within("clues", 60, MIN_CLUES..=CELLS - 1)?;
        let picture = Picture::of(&Grid::EMPTY);
        Ok(Self { clues, grid: Grid::EMPTY, picture, solution: Grid::EMPTY, blanks: CELLS })
    }

    fn describe(&self) -> Description {
        Description::solo("sudoku", RULES)
    }

    fn reset(&mut self, seed: u64) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.solution = generator::full_grid(&mut rng);
        self.grid = generator::puzzle(&self.solution, self.clues, &mut rng);
        self.picture = Picture::of(&self.grid);
        self.blanks = self.grid.empty_cells().count();
    }

    fn observe(&self, _player: u32) -> String {
        [RULES, "\n\n", self.picture.text()].concat()
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let numbers @ [row, column, digit] = action::parse(action).ok_or_else(|| {
            Rejection::new("an action is [row column digit] with single spaces, such as [2 8 4]")
        })?;
        if !numbers.iter().all(|number| (1..=9).contains(number)) {
            return Err(Rejection::new("the row, the column and the digit each run from 1 to 9"));
        }
        let (cell, digit) = ((row - 1) * 9 + column - 1, digit as u8);
        let refuse = |why| Err(Rejection::new(format!("row {row}, column {column} {why}")));
        if let held @ 1.. = self.grid.digits()[cell] {
            return refuse(format!("already holds {held}"));
        }
        if let Some(unit) = self.grid.clash(cell, digit) {
            return refuse(format!("cannot take {digit}, which is already in its {unit}"));
        }
        self.grid.write(cell, digit);
        self.picture.write(cell, digit);
        Ok(self.ending())
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let actions = self.grid.empty_cells().flat_map(|cell| {
            let (row, column) = (cell / 9 + 1, cell % 9 + 1);
            each(self.grid.candidates(cell))
                .map(move |digit| spell_action("[", [row, column, digit.into()], " "))
        });
        Some(actions.collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Sudoku);

#[cfg(test)]
mod tests;
