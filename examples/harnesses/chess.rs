//! Plays a random legal move in `chess` or in `textarena:Chess-v0-train`.

use rand::Rng;
use roundpen_guest::bracketed;

/// Squares run from a1 = 21 to h8 = 98, inside a border that stops even a knight.
type Square = usize;

const EMPTY: u8 = b'.';
const BORDER: u8 = b' ';
const STRAIGHT: [isize; 4] = [-10, -1, 1, 10];
const DIAGONAL: [isize; 4] = [-11, -9, 9, 11];
const AROUND: [isize; 8] = [-11, -10, -9, -1, 1, 9, 10, 11];
const JUMPS: [isize; 8] = [-21, -19, -12, -8, 8, 12, 19, 21];
const LINE_LENGTH: usize = " 8 | r n b q k b n r |\n".len();
/// Each right's letter, and the squares of its king and its rook.
const CASTLINGS: [(u8, &str, &str); 4] =
    [(b'K', "e1", "h1"), (b'Q', "e1", "a1"), (b'k', "e8", "h8"), (b'q', "e8", "a8")];

#[derive(Clone, Copy, PartialEq)]
struct Move {
    from: Square,
    to: Square,
    promotion: Option<u8>,
}

struct Position {
    /// My pieces are in upper case, whichever colour I play.
    cells: [u8; 120],
    king: Square,
    forward: isize,
    /// Whether I still have the right to castle short, and long.
    rights: [bool; 2],
    /// Where a pawn can be taken en passant.
    passed: Option<Square>,
}

impl Position {
    fn read(board: &str) -> Self {
        let text = board.as_bytes();
        // The first sentence names my colour.
        let white = text.iter().find(|byte| matches!(byte, b'W' | b'B')) == Some(&b'W');
        let end = text.iter().rposition(|byte| *byte == b'|').expect("there is a board") + 2;
        let (mut cells, mut king) = ([BORDER; 120], 0);
        for (rank, line) in text[end - 8 * LINE_LENGTH..end].rchunks_exact(LINE_LENGTH).enumerate()
        {
            for file in 0..8 {
                let (square, letter) = (21 + 10 * rank + file, line[" 8 | ".len() + 2 * file]);
                cells[square] =
                    if white || letter == EMPTY { letter } else { letter ^ (b'a' ^ b'A') };
                if cells[square] == b'K' {
                    king = square;
                }
            }
        }
        let above = &board[..end - 9 * LINE_LENGTH - "\n\nCurrent board:\n".len()];
        let mine = if white { [CASTLINGS[0], CASTLINGS[1]] } else { [CASTLINGS[2], CASTLINGS[3]] };
        let mut lines = above.as_bytes().rsplit(|byte| *byte == b'\n');
        let last = lines.next().unwrap_or_default();
        let (rights, passed) = if let Some(name) = last.strip_prefix(b"En passant square: ") {
            let letters =
                &lines.next().expect("the rights come first")["Castling rights: ".len()..];
            (mine.map(|(letter, ..)| letters.contains(&letter)), square(name))
        } else {
            // TextArena states neither, but lists every move so far below its prompt.
            let history = above.split_once("\n\n").map_or("", |(_, history)| history);
            let rights =
                mine.map(|(_, king, rook)| !history.contains(king) && !history.contains(rook));
            let double_step = last.last_chunk::<4>().and_then(|text| parse(text));
            let double_step = double_step
                .filter(|step| cells[step.to] == b'p' && step.from.abs_diff(step.to) == 20);
            (rights, double_step.map(|step| step.from.midpoint(step.to)))
        };
        Self { cells, king, forward: if white { 10 } else { -10 }, rights, passed }
    }

    /// Every move of mine, some of which may leave my king in check.
    fn candidates(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(64);
        for from in (21..99).filter(|from| self.cells[*from].is_ascii_uppercase()) {
            self.add_candidates(from, &mut moves);
        }
        moves
    }

    fn add_candidates(&self, from: Square, moves: &mut Vec<Move>) {
        let (steps, slides): (&[isize], _) = match self.cells[from] {
            b'P' => return self.add_pawn_moves(from, moves),
            b'N' => (&JUMPS, false),
            b'B' => (&DIAGONAL, true),
            b'R' => (&STRAIGHT, true),
            b'Q' => (&AROUND, true),
            b'K' => (&AROUND, false),
            _ => return,
        };
        for step in steps {
            let mut to = from.wrapping_add_signed(*step);
            while self.cells[to] == EMPTY || self.cells[to].is_ascii_lowercase() {
                moves.push(Move { from, to, promotion: None });
                if !slides || self.cells[to] != EMPTY {
                    break;
                }
                to = to.wrapping_add_signed(*step);
            }
        }
        if from == self.king {
            self.add_castlings(moves);
        }
    }

    fn add_pawn_moves(&self, from: Square, moves: &mut Vec<Move>) {
        let mut add = |to: Square| match to / 10 {
            2 | 9 => moves.extend(b"qrbn".map(|piece| Move { from, to, promotion: Some(piece) })),
            _ => moves.push(Move { from, to, promotion: None }),
        };
        let ahead = from.wrapping_add_signed(self.forward);
        if self.cells[ahead] == EMPTY {
            add(ahead);
            let unmoved = from / 10 == if self.forward > 0 { 3 } else { 8 };
            let further = ahead.wrapping_add_signed(self.forward);
            if unmoved && self.cells[further] == EMPTY {
                add(further);
            }
        }
        for to in [ahead - 1, ahead + 1] {
            if self.cells[to].is_ascii_lowercase() || Some(to) == self.passed {
                add(to);
            }
        }
    }

    fn add_castlings(&self, moves: &mut Vec<Move>) {
        let from = self.king;
        let sides = [(from + 2, from + 1..from + 3), (from - 2, from - 3..from)];
        for (has_right, (to, between)) in self.rights.into_iter().zip(sides) {
            if has_right
                && self.cells[between].iter().all(|cell| *cell == EMPTY)
                && !self.is_attacked(&self.cells, from)
                && !self.is_attacked(&self.cells, from.midpoint(to))
            {
                moves.push(Move { from, to, promotion: None });
            }
        }
    }

    fn keeps_king_safe(&self, Move { from, to, .. }: Move) -> bool {
        let mut cells = self.cells;
        if cells[from] == b'P' && Some(to) == self.passed {
            cells[to.wrapping_add_signed(-self.forward)] = EMPTY;
        }
        (cells[to], cells[from]) = (cells[from], EMPTY);
        !self.is_attacked(&cells, if from == self.king { to } else { self.king })
    }

    fn is_attacked(&self, cells: &[u8; 120], square: Square) -> bool {
        let near = |steps: &[isize], piece| {
            steps.iter().any(|step| cells[square.wrapping_add_signed(*step)] == piece)
        };
        let far = |steps: [isize; 4], piece| {
            steps.into_iter().any(|step| {
                let mut at = square.wrapping_add_signed(step);
                while cells[at] == EMPTY {
                    at = at.wrapping_add_signed(step);
                }
                cells[at] == piece || cells[at] == b'q'
            })
        };
        far(STRAIGHT, b'r')
            || far(DIAGONAL, b'b')
            || near(&JUMPS, b'n')
            || near(&[self.forward - 1, self.forward + 1], b'p')
            || near(&AROUND, b'k')
    }
}

fn square(name: &[u8]) -> Option<Square> {
    let (file, rank) = (name.first()?.to_ascii_lowercase(), *name.get(1)?);
    let on_board = matches!((file, rank), (b'a'..=b'h', b'1'..=b'8'));
    on_board.then(|| usize::from(21 + 10 * (rank - b'1') + (file - b'a')))
}

fn parse(text: &[u8]) -> Option<Move> {
    let promotion = match text.get(4..)? {
        [] => None,
        [piece] if b"qrbnQRBN".contains(piece) => Some(piece.to_ascii_lowercase()),
        _ => return None,
    };
    Some(Move { from: square(text)?, to: square(&text[2..])?, promotion })
}

fn spell(Move { from, to, promotion }: Move) -> String {
    let mut action = String::with_capacity(7);
    action.push('[');
    for square in [from, to] {
        action.push(char::from(b'a' + (square % 10 - 1) as u8));
        action.push(char::from(b'1' + (square / 10 - 2) as u8));
    }
    action.extend(promotion.map(char::from));
    action.push(']');
    action
}

pub fn legal_actions(board: &str) -> Vec<String> {
    let position = Position::read(board);
    let moves = position.candidates().into_iter();
    moves.filter(|candidate| position.keeps_king_safe(*candidate)).map(spell).collect()
}

/// Drawing candidates until one is safe is as fair as testing them all, and cheaper.
pub fn propose_action(board: &str) -> String {
    let position = Position::read(board);
    let mut moves = position.candidates();
    loop {
        let candidate = moves.swap_remove(rand::rng().random_range(..moves.len()));
        if position.keeps_king_safe(candidate) {
            return spell(candidate);
        }
    }
}

pub fn is_legal_action(board: &str, action: &str) -> bool {
    let Some(mut named) = bracketed(action).find_map(parse) else { return false };
    let position = Position::read(board);
    // Moving the king onto its own rook is another way to write castling.
    if named.from == position.king && position.cells[named.to] == b'R' {
        match named.to as isize - named.from as isize {
            3 => named.to -= 1,
            -4 => named.to += 2,
            _ => {}
        }
    }
    let mut moves = Vec::with_capacity(32);
    position.add_candidates(named.from, &mut moves);
    moves.contains(&named) && position.keeps_king_safe(named)
}
