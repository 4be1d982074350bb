//! What Roundpen's Rust harnesses and games build on.
//!
//! Build a `cdylib` for `wasm32-wasip2` that calls [`export_game!`], [`export_harness!`] or
//! [`export_agent!`]. To a harness in one file Roundpen adds the call. The crate sets the global
//! allocator.
#![warn(missing_docs)]

#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub mod abi;
mod action;
pub mod agent;
#[doc(hidden)]
pub mod agent_export;
#[cfg(target_arch = "wasm32")]
mod allocator;
mod ascii;
mod game;
#[doc(hidden)]
pub mod game_export;
#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub mod game_turns;
#[doc(hidden)]
pub mod harness_export;
#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub mod harness_turns;
mod options;

pub use action::{
    bracketed, find_action, find_last_action, find_last_in_line, leading_number, numbers,
    push_number, spaced_numbers, spell_action, write_number,
};
pub use ascii::ascii;
pub use game::{Description, Ending, Game, Rejection};
pub use options::Options;
