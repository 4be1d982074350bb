//! Minesweeper with a safe first move, on 4 to 50 rows and columns.

mod action;
mod drawing;
mod field;

use std::ops::RangeInclusive;
use std::rc::Rc;

use field::{Field, Sight, Square};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use roundpen_guest::{Description, Ending, Game, Options, Rejection, spell_action};

const RULES: &str = "Open one covered cell (.) a turn. It then shows how many of its eight \
neighbours hide a mine, and a 0 opens those neighbours too. No mine lies on or beside the first \
cell that you open. You win once only mines are covered; opening a mine or running out of turns \
ends the game. Answer with [row column], both counted from 0, with one space between, such as [1 3].";
const SIDES: RangeInclusive<usize> = 4..=50;
/// The first cell and its neighbours.
const SPARED_CELLS: usize = 9;

/// A field, whose mines are laid at the first move.
#[derive(Clone)]
pub struct Minesweeper {
    rules: Rc<str>,
    mines: usize,
    max_turns: u32,
    seed: u64,
    /// Copying it is quicker than making it anew.
    covered: Rc<Field>,
    field: Field,
    turns: u32,
    /// The safe cells that the first move left covered. That move takes no skill and earns nothing.
    safe_at_stake: usize,
    over: bool,
}

impl Minesweeper {
    fn open(&mut self, square: Square) {
        let is_first = self.turns == 0;
        if is_first {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
            self.field.lay_mines(self.mines, square, &mut rng);
        }
        self.field.open(square);
        if is_first {
            self.safe_at_stake = self.field.safe_left;
        }
        self.turns += 1;
    }

    fn ending(&self, opened: Square) -> Option<Ending> {
        let reason = if self.field.safe_left == 0 {
            return Some(Ending::new([1.0], "every safe cell is open"));
        } else if self.field.sight(opened) == Sight::Mine {
            "the cell hid a mine"
        } else if self.turns == self.max_turns {
            "no turn is left"
        } else {
            return None;
        };
        let earned = self.safe_at_stake - self.field.safe_left;
        Some(Ending::new([earned as f64 / self.safe_at_stake as f64], reason))
    }
}

impl Game for Minesweeper {
    fn new(options: &mut Options) -> Result<Self, String> {
        let rows = options.get_within("rows", 8, SIDES)?;
        let columns = options.get_within("cols", 8, SIDES)?;
        let mines: usize = options.get("num_mines", 10)?;
        let max_turns: u32 = options.get("max_turns", 100)?;
        let room = rows * columns - SPARED_CELLS;
        let shape = format!("{rows} rows and {columns} columns");
        if !(1..=room).contains(&mines) {
            return Err(format!("num_mines must be from 1 to {room} on {shape}, not {mines}"));
        }
        if max_turns == 0 {
            return Err("max_turns must be at least 1".into());
        }
        Ok(Self {
            rules: format!("Minesweeper on {shape}. Hidden mines: {mines}.\n{RULES}").into(),
            mines,
            max_turns,
            seed: 0,
            covered: Field::new(rows, columns).into(),
            field: Field::new(rows, columns),
            turns: 0,
            safe_at_stake: 0,
            over: false,
        })
    }

    fn describe(&self) -> Description {
        Description::solo("minesweeper", &*self.rules)
    }

    fn reset(&mut self, seed: u64) {
        self.field = Field::clone(&self.covered);
        (self.seed, self.turns, self.over) = (seed, 0, false);
    }

    fn observe(&self, _player: u32) -> String {
        drawing::draw(&self.rules, self.max_turns - self.turns, &self.field)
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        if self.over {
            return Err(Rejection::new("the game is over"));
        }
        let square @ [row, column] = action::parse(action).ok_or_else(|| {
            Rejection::new("an action is [row column] with one space between, such as [1 3]")
        })?;
        let (last_row, last_column) = (self.field.rows - 1, self.field.columns - 1);
        if row > last_row || column > last_column {
            return Err(Rejection::new(format!(
                "the cell is off the board: rows run from 0 to {last_row}, columns to {last_column}"
            )));
        }
        if self.field.sight(square) != Sight::Covered {
            return Err(Rejection::new(format!("[{row} {column}] is already open")));
        }
        self.open(square);
        let ending = self.ending(square);
        self.over = ending.is_some();
        Ok(ending)
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let squares = (0..self.field.rows)
            .flat_map(|row| (0..self.field.columns).map(move |column| [row, column]))
            .filter(|square| !self.over && self.field.sight(*square) == Sight::Covered);
        Some(squares.map(|square| spell_action("[", square, " ")).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Minesweeper);

#[cfg(test)]
mod tests;
