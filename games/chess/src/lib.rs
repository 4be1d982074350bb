//! Chess, from the usual start or from any position.

mod diagram;
mod position;
mod refusal;
#[cfg(test)]
mod tests;
mod uci;

use position::Position;
use roundpen_guest::{Description, Ending, Game, Options, Rejection, ascii};

const RULES: &str = "The usual laws of chess apply, and checkmate wins. Stalemate, too few pieces \
to mate, a position's fifth appearance, and 75 moves each with no capture or pawn move are draws. \
Answer with the square left and the square reached, such as [e2e4]. Castle with the king's move, \
such as [e1g1]. To promote, add q, r, b or n, such as [e7e8q].";
const INTRODUCTIONS: [&str; 2] = [
    "Chess. You are Player 0, playing White (upper case).\n",
    "Chess. You are Player 1, playing Black (lower case).\n",
];
const USUAL_START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// A position, and the one that each episode starts from.
#[derive(Clone)]
pub struct Chess {
    start: Position,
    position: Position,
    /// Both players' moves count. 0 is no limit.
    max_turns: u32,
    turns: u32,
    /// With the limit on turns, if there is one.
    rules: String,
}

impl Game for Chess {
    fn new(options: &mut Options) -> Result<Self, String> {
        let fen: String = options.get("fen", USUAL_START.into())?;
        let start = Position::from_fen(&fen).map_err(|error| format!("fen={fen}: {error}"))?;
        let max_turns = options.get("max_turns", 0)?;
        let rules = match max_turns {
            0 => RULES.into(),
            _ => format!("{RULES} The game is drawn after {max_turns} turns, counting both sides."),
        };
        Ok(Self { position: start.clone(), start, max_turns, turns: 0, rules })
    }

    fn describe(&self) -> Description {
        Description::contest("chess", &self.rules, 2)
    }

    fn reset(&mut self, _seed: u64) {
        self.position = self.start.clone();
        self.turns = 0;
    }

    fn player(&self) -> u32 {
        self.position.board.side_to_move() as u32
    }

    fn observe(&self, player: u32) -> String {
        [INTRODUCTIONS[player as usize], &self.rules, ascii(&diagram::draw(&self.position))]
            .concat()
    }

    fn step(&mut self, action: &str) -> Result<Option<Ending>, Rejection> {
        let written = uci::named_move(action).ok_or_else(|| {
            Rejection::new("an action is two squares with no spaces, such as [e2e4] or [e7e8q]")
        })?;
        let played = uci::to_cozy(&self.position.board, written);
        if !self.position.board.is_legal(played) {
            let reason = refusal::explain(&self.position, written);
            return Err(Rejection::new(format!("[{written}] is illegal: {reason}")));
        }
        self.position.play(played);
        self.turns += 1;
        let out_of_turns = self.turns == self.max_turns;
        Ok(self
            .position
            .ending()
            .or_else(|| out_of_turns.then(|| Ending::drawn("no turns are left"))))
    }

    fn legal_actions(&self) -> Option<Vec<String>> {
        let board = &self.position.board;
        let mut actions = Vec::new();
        board.generate_moves(|moves| {
            actions.extend(moves.into_iter().map(|legal| uci::spell(board, legal)));
            false
        });
        Some(actions)
    }

    fn copy(&self) -> Option<Self> {
        Some(self.clone())
    }
}

roundpen_guest::export_game!(Chess);
