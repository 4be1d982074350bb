//! The example harnesses and games as modules, so that rustfmt and clippy see them.

#[path = "games/nim/nim.rs"]
pub mod nim;

#[path = "policies/cart_pole.rs"]
pub mod cart_pole;

#[path = "../bench/timed_policy.rs"]
pub mod timed_policy;

pub mod harnesses {
    pub mod chess;
    pub mod connect_four;
    #[path = "2048.rs"]
    pub mod game_2048;
    pub mod liars_dice;
    pub mod minesweeper;
    pub mod othello;
    pub mod sudoku;
    pub mod tic_tac_toe;
}

/// Roundpen puts these types in scope for an agent harness.
pub mod careful {
    use roundpen_guest::agent::*;

    include!("agents/careful.rs");
}

pub mod equipped {
    use roundpen_guest::agent::*;

    include!("agents/equipped.rs");
}
