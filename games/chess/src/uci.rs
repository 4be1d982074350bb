//! Moves as text, such as `[e2e4]` and `[e7e8q]`.

use cozy_chess::{Board, File, Move, Piece, Rank, Square};
use roundpen_guest::bracketed;

/// The first move that `action` names, legal or not, as it is written.
pub fn named_move(action: &str) -> Option<Move> {
    bracketed(action).find_map(|text| {
        let (&[from_file, from_rank, to_file, to_rank], suffix) = text.split_first_chunk()?;
        let promotion = match suffix {
            [] => None,
            [b'q' | b'Q'] => Some(Piece::Queen),
            [b'r' | b'R'] => Some(Piece::Rook),
            [b'b' | b'B'] => Some(Piece::Bishop),
            [b'n' | b'N'] => Some(Piece::Knight),
            _ => return None,
        };
        Some(Move { from: square(from_file, from_rank)?, to: square(to_file, to_rank)?, promotion })
    })
}

/// cozy-chess castles by moving the king onto its rook, where UCI moves it two squares.
pub fn to_cozy(board: &Board, written: Move) -> Move {
    let Move { from, to, .. } = written;
    let side = board.side_to_move();
    let rook = match to.file() {
        File::G => board.castle_rights(side).short,
        File::C => board.castle_rights(side).long,
        _ => None,
    };
    match rook {
        Some(file) if from == board.king(side) && from.rank() == to.rank() => {
            Move { to: Square::new(file, to.rank()), ..written }
        }
        _ => written,
    }
}

pub fn spell(board: &Board, legal: Move) -> String {
    format!("[{}]", cozy_chess::util::display_uci_move(board, legal))
}

fn square(file: u8, rank: u8) -> Option<Square> {
    let file = File::try_index(file.to_ascii_lowercase().checked_sub(b'a')?.into())?;
    Some(Square::new(file, Rank::try_index(rank.checked_sub(b'1')?.into())?))
}
