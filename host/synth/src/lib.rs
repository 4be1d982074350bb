//! AutoHarness: a model writes a game harness, then plays with it.

mod play;

pub use play::*;
