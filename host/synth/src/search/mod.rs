//! The tree search in which a model writes a harness and repairs it.

mod draft;
mod evidence;
mod job;
mod judge;
mod prompts;
mod records;
mod refine;
mod sample_episode;
mod sampler;
mod searcher;
mod seeds;
mod sweep;
mod synthesis;
mod tree;

pub use job::{CallEstimate, SearchConfig, SearchLimits};
pub use records::{Conclusion, Evaluation, Iteration, Node, Origin, Stop, Test};
pub use sample_episode::{SampleEnd, SampleEpisode, SampleStep};
pub use sweep::{family, synthesize};
pub use synthesis::{Progress, Synthesis};
