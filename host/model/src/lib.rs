//! One client for every kind of model, with budgets.
//!
//! Calls block, and a [`Model`] can be shared between threads.

mod answer;
mod attempt;
mod budget;
mod conversation;
mod error;
#[cfg(test)]
mod fuzz;
mod hosted;
mod model;
mod pace;
mod program;
mod prompts;
mod retrying;
mod secrets;
mod settings;
mod spec;

pub use answer::{Answer, Block, Unusable};
pub use budget::{Budget, Ledger, Prices, Usage};
pub use conversation::{Message, Reply, Request, Tool, ToolCall};
pub use error::ModelError;
pub use model::{Backend, Model};
pub use prompts::Prompts;
pub use secrets::Secrets;
pub use settings::{Notes, Secret, Settings};
pub use spec::{ModelSpec, Provider};
