//! The example harnesses and games as modules, so that rustfmt and clippy see them.

#[path = "games/nim/nim.rs"]
pub mod nim;

pub mod harnesses {
    pub mod othello;
    pub mod tic_tac_toe;
}
