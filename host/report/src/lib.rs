//! What happened in a run, as data, as text and as one HTML file.
//!
//! A [`RunReport`] gives a [`View`] for each address, such as `node 3`. A view is the data, and its
//! [`Page`] is the layout that both the terminal and the browser draw. What a command prints at
//! its end is in [`summary`], and is made of the same blocks.

mod about;
mod address;
mod calls;
mod error;
mod evaluation;
mod evolution;
mod html;
mod matches;
mod page;
mod report;
mod search;
pub mod summary;
mod text;
mod trials;
mod view;
pub mod words;

pub use error::ReportError;
pub use html::Html;
pub use page::Page;
pub use report::RunReport;
pub use view::View;
