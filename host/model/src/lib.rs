//! One client for every kind of model, with budgets.
//!
//! Calls block, and a [`Model`] can be shared between threads.

mod answer;
mod budget;
mod conversation;
mod error;
mod model;
mod prompts;
mod spec;

pub use answer::{Answer, Block, Unusable};
pub use budget::{Budget, Ledger, Prices, Usage};
pub use conversation::{Message, Reply, Request, Tool, ToolCall};
pub use error::ModelError;
pub use model::{Backend, Model, Settings};
pub use prompts::Prompts;
pub use spec::{ModelSpec, Provider};
