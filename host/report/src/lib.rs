//! What happened in a stored run, as data, as text and as one HTML file.
//!
//! A [`Report`] gives a [`View`] for each address, such as `node 3`. A view is the data, and its
//! [`Page`] is the layout that both the terminal and the browser draw.

mod calls;
mod error;
mod evolution;
mod html;
mod matches;
mod page;
mod report;
mod search;
mod text;
mod trials;
mod view;
pub mod words;

pub use error::ReportError;
pub use html::Html;
pub use page::Page;
pub use report::Report;
pub use search::Means;
pub use view::View;
