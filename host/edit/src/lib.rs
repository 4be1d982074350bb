//! A model's reply and the parent's source, to a new source.

mod outline;

pub use outline::{Item, Outline};
