//! The three ways to play with a harness, and matches that compare them with other players.

mod asker;
mod contest;
mod entrant;
mod folder;
mod forecast;
mod guard;
mod overall;
mod person;
pub(crate) mod reading;
mod results;
mod scoreboard;
mod so_far;
mod spec;
mod thinker;
mod tournament;

pub use contest::Contest;
pub(crate) use entrant::digest_of;
pub use entrant::{Entrant, Venue};
pub use folder::{folder_of, harness_in};
pub use forecast::{Forecast, forecast};
pub use overall::{Average, Overall};
pub use person::Console;
pub use results::{Conduct, GameResult, MatchRecord, Outcomes, Standing};
pub use spec::PlayerSpec;
pub use thinker::Deliberation;
pub use tournament::Tournament;
