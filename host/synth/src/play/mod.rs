//! The three ways to play with a harness, and the players to compare them with.

mod asker;
mod entrant;
mod error;
mod folder;
mod guard;
mod person;
mod reading;
mod spec;
mod thinker;

pub use entrant::{Entrant, Venue};
pub use error::PlayError;
pub use folder::folder_of;
pub use person::Console;
pub use spec::PlayerSpec;
pub use thinker::Deliberation;
