//! A model's reply and the parent's source, to a new source.
//!
//! [`Answer::read`] finds a reply's blocks, and [`Target::apply`] makes a file of them. Both take
//! broken and hostile text. Their work is bounded by counts, never by a clock, so runs replay.

mod answer;
mod apply;
mod grammar;
mod item;
mod outline;
mod patch;
mod reach;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Block};
pub use apply::{EditError, Target};
pub use item::{Item, ItemKind};
pub use outline::{Outline, combine};
