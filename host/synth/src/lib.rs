//! AutoHarness: a model writes a game harness, then plays with it.

mod error;
#[cfg(test)]
mod fuzz;
mod play;
mod search;

pub use error::SynthError;
pub use play::{
    Average, Conduct, Console, Contest, Deliberation, Entrant, Forecast, GameResult, MatchRecord,
    Outcomes, Overall, PlayerSpec, Standing, Tournament, Venue, folder_of, forecast, harness_in,
};
pub use search::{
    CallEstimate, Conclusion, Effort, Evaluation, Iteration, Job, Node, Origin, Progress, Sight,
    Stop, Synthesis, Test, Tour, TourEnd, family, synthesize,
};
