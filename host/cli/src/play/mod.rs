//! `roundpen play`

mod console;

pub use console::Terminal;
