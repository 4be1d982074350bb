//! AutoHarness: a model writes a game harness, and repairs it from what went wrong.

mod search;

pub use search::{
    CallEstimate, Conclusion, Evaluation, Iteration, Node, Origin, Progress, SampleEnd,
    SampleEpisode, SampleStep, SearchConfig, SearchLimits, Stop, Synthesis, Test, family,
    synthesize,
};
