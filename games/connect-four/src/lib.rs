//! Connect Four, on a board with 4 to 32 rows and columns.

mod action;
mod board;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use board::{Board, LONGEST_SIDE};
use roundpen_guest::{Description, Ending, Game, Options, Rejection, spell_action};

const RULES: &str = "Pick a column that is not full, and your disc falls to its lowest empty cell. \
A straight or diagonal line of four of your discs wins; a full board without one is a draw. Answer \
with the column's number, counted from 0, such as [col 3].";
const INTRODUCTIONS: [&str; 2] = [
    "Connect Four. You are Player 0 and drop X.\n",
    "Connect Four. You are Player 1 and drop O.\n",
];
const SIDES: RangeInclusive<usize> = 4..=LONGEST_SIDE;

/// A board and how many discs it holds.
#[derive(Clone)]
pub struct ConnectFour {
    board: Board,
    discs: usize,
}

impl Game for ConnectFour {
    fn new(options: &mut Options) -> Result<Self, String> {
        let rows = options.get_within("num_rows", 6, SIDES)?;
        let columns = options.get_within("num_cols", 7, SIDES)?;
        Ok(Self { board: Board::empty(rows, columns), discs: 0 })
    }

    fn describe(&self) -> Description {
        Description::contest("connect-four", RULES, 2)
    }

    fn reset(&mut self, _seed: u64) {
        self.board.clear();
        self.discs = 0;
    }

    fn player(&self) -> u32 {
        self.discs as u32 % 2
    }

    fn observe(&self, player: u32) -> String {
        let parts =
            [INTRODUCTIONS[player as usize], RULES, "\n\nBoard state:\n", self.board.picture()];
        parts.concat()
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let column = action::named_column(action).ok_or_else(|| {
            Rejection::new("an action is [col N], such as [col 3], with no space next to a bracket")
        })?;
        let last = self.board.columns - 1;
        if column > last {
            return Err(Rejection::new(format!(
                "there is no such column; they run from 0 to {last}"
            )));
        }
        let player = self.player();
        let Some(wins) = self.board.drop_disc(player as usize, column) else {
            return Err(Rejection::new(format!("column {column} is full")));
        };
        self.discs += 1;
        Ok(if wins {
            Some(Ending::won_by(player, "four in a line"))
        } else {
            let full = self.discs == self.board.rows * self.board.columns;
            full.then(|| Ending::drawn("the board is full"))
        })
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let open = (0..self.board.columns).filter(|column| self.board.has_room(*column));
        Some(open.map(|column| spell_action("[col ", [column], "")).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(ConnectFour);
