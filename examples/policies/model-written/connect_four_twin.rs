const ROWS: usize = 6;
const COLUMNS: usize = 7;
const DEPTH: i32 = 4;
const WIN: i32 = 100_000;
const ORDER: [usize; 7] = [3, 2, 4, 1, 5, 0, 6];
const WORTH: [i32; 5] = [0, 1, 8, 40, WIN];

/// For each cell, the masks of the lines through it, and their number.
static THROUGH: [([u64; 16], usize); ROWS * COLUMNS] = lines();

const fn lines() -> [([u64; 16], usize); ROWS * COLUMNS] {
    let mut out = [([0u64; 16], 0usize); ROWS * COLUMNS];
    let dirs: [(i32, i32); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];
    let mut i = 0;
    while i < 4 * ROWS * COLUMNS {
        let (down, right) = dirs[i % 4];
        let start = (i / 4) as i32;
        let width = COLUMNS as i32;
        let end = start % width + 3 * right;
        if start / width + 3 * down < ROWS as i32 && end >= 0 && end < width {
            let d = down * width + right;
            let mask = (1u64 | 1u64 << d | 1u64 << (2 * d) | 1u64 << (3 * d)) << start;
            let mut s = 0;
            while s < 4 {
                let cell = (start + s * d) as usize;
                let n = out[cell].1;
                out[cell].0[n] = mask;
                out[cell].1 = n + 1;
                s += 1;
            }
        }
        i += 1;
    }
    out
}

/// The change in the evaluation for `me` on taking an empty cell.
fn gain(me: u64, you: u64, cell: usize) -> i32 {
    let (masks, n) = &THROUGH[cell];
    let mut total = 0;
    for &mask in &masks[..*n] {
        let mine = (me & mask).count_ones() as usize;
        let yours = (you & mask).count_ones() as usize;
        if yours == 0 {
            total += WORTH[mine + 1] - WORTH[mine];
        } else if mine == 0 {
            total += WORTH[yours];
        }
    }
    total
}

fn search(me: u64, you: u64, free: &mut [usize; COLUMNS], value: i32, depth: i32, mut alpha: i32, beta: i32) -> (i32, usize) {
    if value < -WIN / 2 {
        return (-WIN - depth, 0);
    }
    if depth == 0 {
        return (value, 0);
    }
    let Some(mut best) = ORDER.iter().copied().find(|&c| free[c] > 0) else {
        return (value, 0);
    };
    for column in ORDER {
        if free[column] == 0 {
            continue;
        }
        free[column] -= 1;
        let cell = free[column] * COLUMNS + column;
        let next = value + gain(me, you, cell);
        let score = -search(you, me | 1u64 << cell, free, -next, depth - 1, -beta, -alpha).0;
        free[column] += 1;
        if score > alpha {
            alpha = score;
            best = column;
        }
        if alpha >= beta {
            break;
        }
    }
    (alpha, best)
}

pub fn policy(board: &str) -> String {
    let start = board.rfind('-').expect("no board") + 1;
    let cells: Vec<&str> = board[start..].split_whitespace().take(ROWS * COLUMNS).collect();
    assert_eq!(cells.len(), ROWS * COLUMNS);
    let mark = if cells.iter().filter(|c| **c == ".").count() % 2 == 0 { "X" } else { "O" };
    let (mut me, mut you, mut value) = (0u64, 0u64, 0);
    let mut free = [0; COLUMNS];
    for (cell, &text) in cells.iter().enumerate() {
        if text == "." {
            free[cell % COLUMNS] += 1;
        } else if text == mark {
            value += gain(me, you, cell);
            me |= 1u64 << cell;
        } else {
            value -= gain(you, me, cell);
            you |= 1u64 << cell;
        }
    }
    format!("[col {}]", search(me, you, &mut free, value, DEPTH, -10 * WIN, 10 * WIN).1)
}
