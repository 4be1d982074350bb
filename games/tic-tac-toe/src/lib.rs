//! Three in a row on a 3×3 board.

use std::hint::select_unpredictable;

use roundpen_guest::{
    Description, Ending, Game, Options, Rejection, ascii, find_action, numbers, spell_action,
};

const RULES: &str = "Take turns marking a free cell. Three of your marks in a row, a column or \
a diagonal win. A free cell shows its number: answer with that number in brackets, such as [4].";
const INTRODUCTIONS: [&str; 2] =
    ["Tic-tac-toe. You are Player 0 and mark O.\n", "Tic-tac-toe. You are Player 1 and mark X.\n"];
const MARKS: [u8; 2] = *b"OX";
const EMPTY_GRID: [u8; 60] = *b" 0 | 1 | 2 \n---+---+---\n 3 | 4 | 5 \n---+---+---\n 6 | 7 | 8 \n";
const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];
const FULL: u16 = 0o777;

/// Each player's cells, one bit a cell.
#[derive(Clone, Default)]
pub struct TicTacToe([u16; 2]);

impl TicTacToe {
    fn taken(&self) -> u16 {
        self.0[0] | self.0[1]
    }

    fn is_free(&self, cell: usize) -> bool {
        self.taken() >> cell & 1 == 0
    }
}

impl Game for TicTacToe {
    fn new(_: &mut Options) -> Result<Self, String> {
        Ok(Self::default())
    }

    fn describe(&self) -> Description {
        Description::contest("tic-tac-toe", RULES, 2)
    }

    fn reset(&mut self, _seed: u64) {
        *self = Self::default();
    }

    fn player(&self) -> u32 {
        self.taken().count_ones() % 2
    }

    fn observe(&self, player: u32) -> String {
        let mut grid = EMPTY_GRID;
        for (cells, mark) in self.0.into_iter().zip(MARKS) {
            for cell in 0..9 {
                // A choice of values, since a branch here could not be predicted.
                let place = &mut grid[cell / 3 * 24 + cell % 3 * 4 + 1];
                *place = select_unpredictable(cells >> cell & 1 == 1, mark, *place);
            }
        }
        [INTRODUCTIONS[player as usize], RULES, "\n\nCurrent Board:\n\n", ascii(&grid)].concat()
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let [cell] = find_action(action, numbers).ok_or_else(|| {
            Rejection::new("an action is a cell's number in brackets, such as [4]")
        })?;
        if cell > 8 {
            return Err(Rejection::new(format!("there is no cell {cell}; they run from 0 to 8")));
        }
        if !self.is_free(cell) {
            return Err(Rejection::new(format!("cell {cell} is taken")));
        }
        let player = self.player();
        let mine = &mut self.0[player as usize];
        *mine |= 1 << cell;
        Ok(if LINES.iter().any(|line| line & !*mine == 0) {
            Some(Ending::won_by(player, "three in a row"))
        } else {
            (self.taken() == FULL).then(|| Ending::drawn("the board is full"))
        })
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        Some(
            (0..9)
                .filter(|cell| self.is_free(*cell))
                .map(|cell| spell_action("[", [cell], ""))
                .collect(),
        )
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(TicTacToe);

#[cfg(test)]
mod tests {
    use super::*;

    /// Games won by the first player, drawn, and won by the second.
    fn count_games(game: &TicTacToe, counts: &mut [u32; 3]) {
        for action in game.legal_actions().unwrap() {
            let mut next = game.clone();
            match next.step(&action).unwrap() {
                Some(ending) => counts[(1.0 - ending.rewards[0]) as usize] += 1,
                None => count_games(&next, counts),
            }
        }
    }

    #[test]
    fn there_are_255168_games() {
        let mut counts = [0; 3];
        count_games(&TicTacToe::default(), &mut counts);
        assert_eq!(counts, [131_184, 46_080, 77_904]);
    }
}
