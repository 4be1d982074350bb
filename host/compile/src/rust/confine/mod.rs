//! Keeps rustc from the host's files. `include_str!`, `#[path]` and `#[link]` read whatever
//! it can, and diagnostics would carry that into a prompt.
//!
//! Each platform has the same three functions:
//!
//! - `check_available`, which refuses where the system cannot confine;
//! - `files_to_run`, all that some programs must read in order to start;
//! - `run`, which runs a command in a folder that it may write to, able to read
//!   only the listed paths besides.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

#[cfg(target_os = "linux")]
pub use linux::{check_available, files_to_run, run};
#[cfg(target_os = "macos")]
pub use macos::{check_available, files_to_run, run};

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Roundpen can confine rustc on Linux and macOS only");
