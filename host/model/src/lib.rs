//! One client for every kind of model, with budgets, and one tool-calling [`Conversation`].
//!
//! Calls block, and a [`Model`] can be shared between threads.

mod answer;
mod arguments;
mod attempt;
mod budget;
mod context;
mod conversation;
mod error;
#[cfg(test)]
mod fuzz;
mod header;
mod hosted;
mod model;
mod program;
mod prompts;
mod rate_limiter;
mod request;
mod retrying;
mod secrets;
mod settings;
mod spec;

pub use answer::Unusable;
pub use arguments::Arguments;
pub use budget::{Budget, Ledger, Prices, Usage};
pub use conversation::{Conversation, Recorder, Tools, conversation_of, status_in};
pub use error::ModelError;
pub use header::Header;
pub use model::{Backend, Model, ReplayedKey};
pub use prompts::Prompts;
pub use request::{Message, Reply, Request, Tool, ToolCall};
pub use roundpen_edit::Answer;
pub use secrets::Secrets;
pub use settings::{Notes, Settings};
pub use spec::{ModelSpec, Provider};
