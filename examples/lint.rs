//! The example harnesses as modules, so that rustfmt and clippy see them.

pub mod harnesses {
    pub mod othello;
    pub mod tic_tac_toe;
}
