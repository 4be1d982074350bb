//! The score and the board as text, without `write!`, which would cost more than the move.

use roundpen_guest::{ascii, write_number};

use crate::board::{Board, Rank};

/// The highest tile that a 4×4 board can hold, 131072.
pub const MAX_RANK: Rank = 17;

const CELL_WIDTH: usize = 7;
const CELLS: [&[u8; CELL_WIDTH]; MAX_RANK as usize + 1] = [
    b"  .    ", b"  2    ", b"  4    ", b"  8    ", b"  16   ", b"  32   ", b"  64   ", b" 128   ",
    b" 256   ", b" 512   ", b" 1024  ", b" 2048  ", b" 4096  ", b" 8192  ", b"16384  ", b"32768  ",
    b"65536  ", b"131072 ",
];

/// The introduction, the score, and rows such as `|  2      .     128  |` in a frame.
pub fn draw(introduction: &str, board: &Board) -> String {
    // A line has the newline before it, and its right edge takes the last cell's spare place.
    let width = 2 + CELL_WIDTH * board.size;
    let digits = board.score.checked_ilog10().unwrap_or(0) as usize + 1;
    let mut text = vec![b'-'; digits + width * (board.size + 2)];
    let (score, frame) = text.split_at_mut(digits);
    write_number(score, board.score as usize);
    for (index, line) in frame.chunks_exact_mut(width).enumerate() {
        let has_tiles = (1..=board.size).contains(&index);
        if has_tiles {
            let ranks = &board.ranks()[(index - 1) * board.size..];
            for (cell, rank) in line[2..].as_chunks_mut().0.iter_mut().zip(ranks) {
                *cell = *CELLS[*rank as usize];
            }
        }
        let edge = if has_tiles { b'|' } else { b'+' };
        (line[0], line[1], line[width - 1]) = (b'\n', edge, edge);
    }
    [introduction, "\n\nScore: ", ascii(&text), "\n"].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_shows_its_value() {
        for rank in 1..=MAX_RANK {
            let shown = str::from_utf8(CELLS[rank as usize]).unwrap();
            assert_eq!(shown, format!("{:^6} ", 1 << rank));
        }
    }

    #[test]
    fn the_board_is_framed_below_the_score() {
        let mut board = Board::empty(2);
        board.score = 120;
        let frame = "+-------------+\n|  .      .   |\n|  .      .   |\n+-------------+\n";
        assert_eq!(draw("Hello", &board), format!("Hello\n\nScore: 120\n{frame}"));
    }
}
