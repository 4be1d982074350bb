//! Plays sandboxed harnesses on sandboxed games. This is the crate to embed.
//!
//! ```no_run
//! use roundpen_arena::{Executor, GameSpec, Plan, Source, Worker};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let executor = Executor::new(Worker::this_program()?)?;
//!     let game = executor.game(&GameSpec::new("textarena:Othello-v0-train"))?;
//!     let report = executor.evaluate(&Source::read("othello.py")?, &game, &Plan::default())?;
//!     println!("{} of {} actions were legal", report.legal_steps, report.steps);
//!     Ok(())
//! }
//! ```
//!
//! Whatever a harness does wrong is a [`Failure`] in the [`Report`]. An `Err` means that
//! the job could not be done. To write a loop of your own, use [`Player`] and [`Table`],
//! by themselves or with [`play_episode`].

mod any_player;
mod baselines;
mod candidates;
mod catalog;
mod conformance;
mod coverage;
mod episode;
mod estimate;
mod evaluate;
mod executor;
mod fingerprint;
mod first_step;
mod game;
mod game_facts;
mod game_spec;
mod harness;
mod harness_loader;
mod libraries;
mod location;
mod match_record;
mod mode;
mod native;
mod openings;
mod paper;
mod parallel;
mod plan;
mod player;
mod probes;
mod profile;
mod questions;
mod random_rollout;
mod ratings;
mod referee;
mod report;
mod retry;
mod reward_range;
mod rewards;
mod rewindable;
mod rollout;
mod schedule;
mod scoring;
mod seats;
mod seeding;
mod series;
mod shard;
mod syntax;
mod table;
mod tally;
mod verdict;

pub use any_player::{AnyPlayer, Concurrency, PlayerFactory, Policy, Position};
pub use baselines::{Baseline, BaselinePlayer};
pub use catalog::Listing;
pub use conformance::{Conformance, Promise, Violation, check};
pub use episode::{Choice, Env, EpisodeResult, Step, Termination, play_episode, replay_episode};
pub use estimate::{Estimate, Sample};
pub use evaluate::{evaluate, evaluate_shard};
pub use executor::Executor;
pub use fingerprint::Fingerprint;
pub use game::Game;
pub use game_spec::GameSpec;
pub use harness::Harness;
pub use libraries::Libraries;
pub use match_record::{Frame, Match, MatchEnd, Transcript, TranscriptWriter};
pub use mode::Mode;
pub use native::{NativeGame, NativeTable};
pub use openings::Openings;
pub use paper::{PaperFigures, corrections, expand_sets, named_set, paper_figures};
pub use parallel::in_parallel;
pub use plan::Plan;
pub use player::Player;
pub use probes::CONFIRM_FUEL;
pub use questions::{Answer, Cost, Question, answer, time_turns};
pub use random_rollout::{RandomRollout, random_rollout};
pub use ratings::{PairResult, elo_ratings};
pub use referee::{Referee, repeats_itself};
pub use report::{
    Blame, End, Episode, Failure, FailureKind, FunctionFuel, Interpreters, Move, Report, Verdicts,
};
pub use retry::retry;
pub use reward_range::{RewardRange, RewardSample, Unrewarded};
pub use roundpen_compile::{Cache, Compiler, Language, Packages, Role, Source, Worker};
pub use roundpen_runtime::FuelUse;
pub use roundpen_runtime::bindings::{Description, Ending, Outcome, Rejection, Turn};
pub use roundpen_sandbox::{
    Error, FUEL_PER_SECOND, Fault, FaultKind, HostError, Interrupt, Limits, Sandbox, catch_fault,
    clip,
};
pub use schedule::{MatchBatch, MatchPlan, Schedule};
pub use seeding::Seeding;
pub use series::Series;
pub use shard::Shard;
pub use syntax::same_action;
pub use table::Table;
