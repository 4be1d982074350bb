//! AutoHarness: a model writes a game harness, and repairs it from what went wrong.

mod config;
mod draft;
mod evaluator;
mod evidence;
mod excerpt;
mod prompts;
mod records;
mod refine;
mod sample_episode;
mod sampler;
mod searcher;
mod seeds;
mod synthesis;
mod synthesize;
mod tree;

pub use config::{CallEstimate, SearchConfig, SearchLimits};
pub use records::{
    Conclusion, Difference, Evaluation, FinalTest, Iteration, Node, Origin, SearchEnd, SeedResult,
};
pub use sample_episode::{SampleEnd, SampleEpisode, SampleStep};
pub use synthesis::{SearchProgress, Synthesis};
pub use synthesize::{family, synthesize};
