//! The layout that the terminal and the browser both draw. It knows no kind of run.
//!
//! Every string in it is plain text, and any may come from a model, a game or a task.

mod block;
mod cell;
mod picture;

pub(crate) use block::{Block, Figure, Layout, Syntax, Turn};
pub(crate) use cell::{Cell, Tone};
pub(crate) use picture::{Axis, Branch, Chart, Point};
use serde::Serialize;

/// A [`View`](crate::View), laid out for people. The outcome comes first.
#[derive(Debug, Default, Serialize)]
pub struct Page {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) verdict: Cell,
    /// What the verdict means, or what it leaves out.
    pub(crate) explanation: String,
    /// The page between this one and the overview.
    pub(crate) under: Option<Cell>,
    pub(crate) previous: Option<String>,
    pub(crate) next: Option<String>,
    pub(crate) blocks: Vec<Block>,
}

impl Page {
    pub(crate) fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: subtitle.into(), ..Self::default() }
    }

    pub(crate) fn conclude(&mut self, tone: Tone, verdict: impl Into<Cell>) {
        self.verdict = verdict.into().tone(tone);
    }

    /// Leaves out a block that has nothing in it.
    pub(crate) fn add(&mut self, block: impl Into<Option<Block>>) {
        self.blocks.extend(block.into().filter(|block| !block.is_empty()));
    }

    pub(crate) fn extend(&mut self, blocks: impl IntoIterator<Item = Block>) {
        blocks.into_iter().for_each(|block| self.add(block));
    }

    /// Links the page to its game's page, unless that is the overview.
    pub(crate) fn place_under(&mut self, address: &str) {
        self.under = (!address.is_empty()).then(|| Cell::from(address).link(address));
    }
}
