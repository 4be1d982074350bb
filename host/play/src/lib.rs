//! The three ways to play with a harness, and matches that compare them with other players.

mod contest;
mod entrant;
mod error;
mod folder;
mod forecast;
#[cfg(test)]
mod fuzz;
mod guard;
mod overall;
mod person;
mod reading;
mod results;
mod scoreboard;
mod so_far;
mod spec;
mod thinker;
mod tournament;

pub use contest::Matchup;
pub use entrant::{LoadedPlayer, PlayContext, digest_of};
pub use error::RunError;
pub use folder::{folder_of, harness_in};
pub use forecast::{Forecast, forecast};
pub use overall::{Average, Overall};
pub use person::Console;
pub use results::{GameResult, MatchRecord, MoveCounts, Outcomes, Standing};
pub use spec::PlayerSpec;
pub use thinker::Deliberation;
pub use tournament::Tournament;
