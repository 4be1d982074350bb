//! Othello, on a square board of any even size from 4 to 16.

mod board;
mod picture;

use std::cmp::Ordering;

use board::{Board, Colour, MAX_SIZE};
use picture::Picture;
use roundpen_guest::{
    Description, Ending, Game, Options, Rejection, find_action, numbers, spell_action,
};

const RULES: &str = "Put a disc on an empty square so that it closes an unbroken line of your \
opponent's discs against another of yours, straight or diagonal. Every line so closed turns to \
your colour. A player with no such square is passed over. When neither has one, the player with \
more discs wins. Answer with [row, column], both counted from 0, such as [2, 3].";
const INTRODUCTIONS: [&str; 2] = [
    "Othello. You are Player 0, playing Black (B).\n",
    "Othello. You are Player 1, playing White (W).\n",
];

/// A board and whose turn it is.
#[derive(Clone)]
pub struct Othello {
    board: Board,
    picture: Picture,
    to_move: Colour,
}

impl Othello {
    fn opening(size: usize) -> Self {
        let board = Board::opening(size);
        Self { picture: Picture::of(&board), board, to_move: Colour::Black }
    }

    fn ending(&self) -> Ending {
        let (black, white) = (self.board.count(Colour::Black), self.board.count(Colour::White));
        let score = format!("Black has {black} discs and White has {white}");
        match black.cmp(&white) {
            Ordering::Greater => Ending::won_by(0, score),
            Ordering::Less => Ending::won_by(1, score),
            Ordering::Equal => Ending::drawn(score),
        }
    }
}

impl Game for Othello {
    fn new(options: &mut Options) -> Result<Self, String> {
        let size: usize = options.get("board_size", 8)?;
        if size % 2 == 1 || !(4..=MAX_SIZE).contains(&size) {
            return Err(format!("board_size must be even and from 4 to {MAX_SIZE}, not {size}"));
        }
        Ok(Self::opening(size))
    }

    fn describe(&self) -> Description {
        Description::contest("othello", RULES, 2)
    }

    fn reset(&mut self, _seed: u64) {
        *self = Self::opening(self.board.size);
    }

    fn player(&self) -> u32 {
        self.to_move as u32
    }

    fn observe(&self, player: u32) -> String {
        [INTRODUCTIONS[player as usize], RULES, "\n\nGame Board:\n", self.picture.text()].concat()
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let square @ [row, column] = find_action(action, numbers)
            .ok_or_else(|| Rejection::new("an action is [row, column], such as [2, 3]"))?;
        let refuse = |why| Err(Rejection::new(format!("[{row}, {column}] {why}")));
        if row.max(column) >= self.board.size {
            return refuse("is off the board");
        }
        if self.board.at(square).is_some() {
            return refuse("is taken");
        }
        if !self.board.can_place(self.to_move, square) {
            return refuse("turns no disc");
        }
        self.board.place(self.to_move, square, |turned| self.picture.put(self.to_move, turned));
        let can_move = |colour: &Colour| self.board.can_move(*colour);
        let Some(next) = [self.to_move.other(), self.to_move].into_iter().find(can_move) else {
            return Ok(Some(self.ending()));
        };
        self.to_move = next;
        Ok(None)
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let squares = self.board.placements(self.to_move);
        Some(squares.map(|square| spell_action("[", square, ", ")).collect())
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Othello);
