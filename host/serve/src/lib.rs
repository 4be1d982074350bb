//! Answers calls to a sandboxed harness over HTTP. docs/serve.md has the interface.
//!
//! A guest's call blocks, and must not be made inside async code. So each `front` thread takes
//! turns between its connections and the short calls that they bring, longer calls move on to
//! the `lanes`, and each of the `sessions` has a thread of its own.

mod api;
mod auth;
mod call;
mod front;
mod lanes;
mod metrics;
mod openapi;
mod response;
mod server;
mod sessions;
mod settings;
mod slots;
mod threads;

pub use auth::Token;
pub use server::Server;
pub use settings::Settings;
