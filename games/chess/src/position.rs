//! A board with as much of its past as the rules for draws need.

use cozy_chess::{BitBoard, Board, CastleRights, Color, File, Move, Piece, Rank, Square};
use roundpen_guest::Ending;

/// Nobody can claim a draw here, so only the limits that need no claim apply.
const MOST_QUIET_TURNS: usize = 2 * 75;
const MOST_REPETITIONS: usize = 5;

#[derive(Clone)]
pub struct Position {
    pub board: Board,
    /// Turns since a capture or a pawn's move. cozy-chess stops counting at 100.
    quiet_turns: usize,
    /// A hash of each position in those turns, the present one included.
    seen: Vec<u64>,
}

impl Position {
    pub fn from_fen(fen: &str) -> Result<Self, String> {
        let board = Board::from_fen(fen, false).map_err(|error| error.to_string())?;
        for side in Color::ALL {
            let may_castle = *board.castle_rights(side) != CastleRights::EMPTY;
            if may_castle && board.king(side).file() != File::E {
                return Err("a king that may castle must be on its first square".into());
            }
        }
        if cozy_chess::get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
            return Err("the kings stand next to each other".into());
        }
        let mut position =
            Self { quiet_turns: board.halfmove_clock().into(), board, seen: Vec::new() };
        position.seen.push(position.hash());
        match position.ending() {
            Some(ending) => Err(format!("the game is already over: {}", ending.reason)),
            None => Ok(position),
        }
    }

    pub fn play(&mut self, legal: Move) {
        self.board.play_unchecked(legal);
        self.quiet_turns += 1;
        if self.board.halfmove_clock() == 0 {
            self.quiet_turns = 0;
            self.seen.clear();
        }
        self.seen.push(self.hash());
    }

    pub fn ending(&self) -> Option<Ending> {
        let draw = if !self.board.generate_moves(|_| true) {
            if !self.board.checkers().is_empty() {
                return Some(Ending::won_by(!self.board.side_to_move() as u32, "checkmate"));
            }
            "stalemate"
        } else if self.lacks_mating_material() {
            "neither side has the pieces to give mate"
        } else if self.quiet_turns >= MOST_QUIET_TURNS {
            "75 moves each without a capture or a pawn's move"
        } else if self.repetitions() >= MOST_REPETITIONS {
            "the same position for the fifth time"
        } else {
            return None;
        };
        Some(Ending::drawn(draw))
    }

    /// The square that a pawn has just passed in a double step, whether or not it can be taken.
    pub fn passed_square(&self) -> Option<Square> {
        let rank = Rank::Sixth.relative_to(self.board.side_to_move());
        self.board.en_passant().map(|file| Square::new(file, rank))
    }

    /// A passed square sets a position apart only if the capture on it is legal.
    fn hash(&self) -> u64 {
        let can_capture = self.passed_square().is_some_and(|passed| {
            self.board
                .generate_moves_for(self.board.pieces(Piece::Pawn), |moves| moves.to.has(passed))
        });
        if can_capture { self.board.hash() } else { self.board.hash_without_ep() }
    }

    fn repetitions(&self) -> usize {
        self.seen.iter().filter(|hash| Some(*hash) == self.seen.last()).count()
    }

    /// Beside the kings there is one knight, or only bishops that all stand on one colour.
    fn lacks_mating_material(&self) -> bool {
        let others = self.board.occupied() - self.board.pieces(Piece::King);
        let one_colour = [BitBoard::DARK_SQUARES, BitBoard::LIGHT_SQUARES]
            .into_iter()
            .any(|squares| others.is_subset(squares));
        (others == self.board.pieces(Piece::Knight) && others.len() == 1)
            || (others == self.board.pieces(Piece::Bishop) && one_colour)
    }
}
