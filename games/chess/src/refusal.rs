//! Why a move is illegal, in words that help to repair a harness.

use cozy_chess::{BitBoard, File, Move, Piece, Rank, Square};

use crate::position::Position;

/// The reason for a move, as the player wrote it, that is known to be illegal.
pub fn explain(position: &Position, written: Move) -> String {
    let Move { from, to, promotion } = written;
    let (board, side) = (&position.board, position.board.side_to_move());
    let Some(piece) = board.piece_on(from) else {
        return format!("there is no piece on {from}");
    };
    let promotes = piece == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(side);
    let castles = piece == Piece::King
        && from.file() == File::E
        && matches!(to.file(), File::C | File::G)
        && [from.rank(), to.rank()] == [Rank::First.relative_to(side); 2];
    if !board.colors(side).has(from) {
        format!("the piece on {from} is your opponent's")
    } else if board.colors(side).has(to) {
        format!("your own piece is on {to}")
    } else if promotion.is_some() && !promotes {
        "only a pawn that reaches the last rank is promoted".into()
    } else if castles {
        "castling needs a king and a rook that have not moved, empty squares between them, and \
         no attack on the squares that the king leaves, crosses and reaches"
            .into()
    } else if !reach(position, piece, from).has(to) {
        format!("the {} on {from} cannot reach {to}", format!("{piece:?}").to_lowercase())
    } else if promotes && promotion.is_none() {
        format!("name the pawn's new piece, q, r, b or n, as in [{from}{to}q]")
    } else {
        "your king would be in check".into()
    }
}

/// Where the piece could go if its king's safety did not matter.
fn reach(position: &Position, piece: Piece, from: Square) -> BitBoard {
    let board = &position.board;
    let (side, occupied) = (board.side_to_move(), board.occupied());
    let straight = cozy_chess::get_rook_moves(from, occupied);
    let diagonal = cozy_chess::get_bishop_moves(from, occupied);
    match piece {
        Piece::Pawn => {
            let passed = position.passed_square().map_or(BitBoard::EMPTY, BitBoard::from);
            cozy_chess::get_pawn_quiets(from, side, occupied)
                | (cozy_chess::get_pawn_attacks(from, side) & (occupied | passed))
        }
        Piece::Knight => cozy_chess::get_knight_moves(from),
        Piece::Bishop => diagonal,
        Piece::Rook => straight,
        Piece::Queen => straight | diagonal,
        Piece::King => cozy_chess::get_king_moves(from),
    }
}
