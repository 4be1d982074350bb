//! A position as the players see it.

use cozy_chess::{Color, Piece};

use crate::position::Position;

const EMPTY_BOARD: &[u8] = b"

Current board:
   +-----------------+
 8 | . . . . . . . . |
 7 | . . . . . . . . |
 6 | . . . . . . . . |
 5 | . . . . . . . . |
 4 | . . . . . . . . |
 3 | . . . . . . . . |
 2 | . . . . . . . . |
 1 | . . . . . . . . |
   +-----------------+
     a b c d e f g h
";
const LINE_LENGTH: usize = " 8 | . . . . . . . . |\n".len();
const A8_OFFSET: usize = "\n\nCurrent board:\n".len() + LINE_LENGTH + " 8 | ".len();
const LETTERS: [[u8; 6]; 2] = [*b"PNBRQK", *b"pnbrqk"];

/// Castling rights and the en passant square as FEN writes them, then the board.
pub fn draw(position: &Position) -> Vec<u8> {
    let board = &position.board;
    let mut text = Vec::with_capacity(EMPTY_BOARD.len() + 64);
    text.extend(b"\n\nCastling rights: ");
    let before_rights = text.len();
    for (side, [short, long]) in Color::ALL.into_iter().zip([*b"KQ", *b"kq"]) {
        text.extend(board.castle_rights(side).short.map(|_| short));
        text.extend(board.castle_rights(side).long.map(|_| long));
    }
    if text.len() == before_rights {
        text.push(b'-');
    }

    text.extend(b"\nEn passant square: ");
    match position.passed_square() {
        Some(square) => text.extend([b'a' + square.file() as u8, b'1' + square.rank() as u8]),
        None => text.push(b'-'),
    }

    let a8 = text.len() + A8_OFFSET;
    text.extend(EMPTY_BOARD);
    for (side, letters) in Color::ALL.into_iter().zip(LETTERS) {
        for (piece, letter) in Piece::ALL.into_iter().zip(letters) {
            for square in board.colored_pieces(side, piece) {
                let (down, right) = (7 - square.rank() as usize, square.file() as usize);
                text[a8 + down * LINE_LENGTH + right * 2] = letter;
            }
        }
    }
    text
}
