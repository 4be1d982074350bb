//! The three ways to play with a harness, and matches that compare them with other players.

mod cross_table;
mod error;
mod factory;
mod folder;
mod forecast;
#[cfg(test)]
mod fuzz;
mod guard;
mod loaded_player;
mod matchup;
mod model_player;
mod overall;
mod person;
mod reading;
mod results;
mod scoreboard;
mod spec;
mod tournament;

pub use error::RunError;
pub use folder::{HarnessSpec, folder_of};
pub use forecast::{Forecast, forecast};
pub use loaded_player::{Console, LoadedPlayer, PlayContext, digest_of};
pub use matchup::Matchup;
pub use model_player::Deliberation;
pub use overall::{Average, Overall};
pub use results::{GameResult, MatchRecord, MoveCounts, Outcomes, Pairing, Rating, Standing};
pub use spec::PlayerSpec;
pub use tournament::Tournament;
