//! AutoHarness: a model writes a game harness, then plays with it.

mod play;
mod search;

pub use play::PlayError as SynthError;
pub use play::*;
pub use search::*;
