//! AutoHarness: a model writes a game harness, and repairs it from what went wrong.

mod config;
mod dialogue;
mod difference;
mod draft;
mod evaluator;
mod evidence;
mod excerpt;
mod figures;
mod history;
mod league;
mod port;
mod prompts;
mod race;
mod records;
mod refine;
mod refiner;
mod runner;
mod sample_episode;
mod sampler;
mod searcher;
mod seats;
mod seeds;
mod selection;
mod shortfall;
mod synthesis;
mod synthesize;
mod tools;
mod tree;

pub use config::{CallEstimate, SearchConfig, SearchLimits};
pub use difference::{Difference, SeedResult};
pub use evidence::gist;
pub use history::Notes;
pub use port::{Divergence, PairedRewards, PortCheck, Speed};
pub use records::{
    BaselineResult, Challenge, Conclusion, Evaluation, FinalTest, Iteration, Node, Origin, Reason,
    SearchEnd, Strength, Verdict,
};
pub use sample_episode::{SampleEnd, SampleEpisode, SampleStep};
pub use shortfall::LastAttempt;
pub use synthesis::{SearchProgress, Synthesis};
pub use synthesize::{family, synthesize};
