use roundpen_arena::Estimate;
use roundpen_arena::Transcript;
use serde::Serialize;

use super::{Branch, Cell, Chart};

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Block {
    Section {
        title: String,
        layout: Layout,
        blocks: Vec<Block>,
    },
    Note {
        text: String,
    },
    Figures {
        figures: Vec<Figure>,
    },
    Facts {
        facts: Vec<(String, Cell)>,
    },
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
    /// Someone else's words, line for line.
    Quote {
        label: String,
        syntax: Syntax,
        text: String,
    },
    Chart(Chart),
    Tree {
        branches: Vec<Branch>,
    },
    /// One turn for each of the transcript's frames.
    Replay {
        transcript: Transcript,
        turns: Vec<Turn>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    Open,
    /// Beside the next, if there is room.
    Half,
    /// Shown on demand.
    Folded,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Prose,
    /// Its end matters most.
    Observation,
    Code,
    Diff,
}

/// A headline number. Its note gives the denominator.
#[derive(Debug, Serialize)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub note: String,
}

#[derive(Debug, Serialize)]
pub struct Turn {
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Figure {
    pub fn new(
        label: impl Into<String>,
        value: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self { label: label.into(), value: value.into(), note: note.into() }
    }

    /// A mean, with its interval at the start of the note.
    pub fn of_estimate(
        label: impl Into<String>,
        mean: Estimate,
        spell: fn(f64) -> String,
        basis: &str,
    ) -> Self {
        let ends = mean.interval.map(|[low, high]| format!("[{}, {}], ", spell(low), spell(high)));
        Self::new(label, spell(mean.value), ends.unwrap_or_default() + basis)
    }
}

impl Block {
    pub fn section(title: impl Into<String>, blocks: impl IntoIterator<Item = Self>) -> Self {
        Self::laid_out(Layout::Open, title.into(), blocks)
    }

    pub fn half(title: impl Into<String>, blocks: impl IntoIterator<Item = Self>) -> Self {
        Self::laid_out(Layout::Half, title.into(), blocks)
    }

    pub fn folded(title: impl Into<String>, blocks: impl IntoIterator<Item = Self>) -> Self {
        Self::laid_out(Layout::Folded, title.into(), blocks)
    }

    fn laid_out(layout: Layout, title: String, blocks: impl IntoIterator<Item = Self>) -> Self {
        let blocks = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        Self::Section { title, layout, blocks }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::Note { text: text.into() }
    }

    pub fn figures(figures: impl IntoIterator<Item = Figure>) -> Self {
        Self::Figures { figures: figures.into_iter().collect() }
    }

    /// Leaves out those that are empty.
    pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Cell)>) -> Self {
        let facts = facts.into_iter().filter(|(_, cell)| !cell.is_empty());
        Self::Facts { facts: facts.map(|(label, cell)| (label.into(), cell)).collect() }
    }

    /// Leaves out a column whose cells are all empty.
    pub fn table(columns: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        let mut columns: Vec<String> = columns.iter().map(|it| it.as_ref().into()).collect();
        for column in (0..columns.len()).rev() {
            if rows.iter().all(|row| row[column].is_empty()) {
                columns.remove(column);
                rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        Self::Table { columns, rows }
    }

    pub fn quote(label: impl Into<String>, text: &str) -> Self {
        Self::quoted(Syntax::Prose, label.into(), text)
    }

    pub fn observation(text: &str) -> Self {
        Self::quoted(Syntax::Observation, "What the player saw".into(), text)
    }

    pub fn code(text: &str) -> Self {
        Self::quoted(Syntax::Code, String::new(), text)
    }

    pub fn diff(text: &str) -> Self {
        Self::quoted(Syntax::Diff, String::new(), text)
    }

    fn quoted(syntax: Syntax, label: String, text: &str) -> Self {
        Self::Quote { label, syntax, text: text.trim_end().replace("\r\n", "\n") }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Section { blocks, .. } => blocks.is_empty(),
            Self::Note { text } | Self::Quote { text, .. } => text.is_empty(),
            Self::Figures { figures } => figures.is_empty(),
            Self::Facts { facts } => facts.is_empty(),
            Self::Table { rows, .. } => rows.is_empty(),
            Self::Chart(chart) => chart.points.is_empty(),
            Self::Tree { branches } => branches.is_empty(),
            Self::Replay { turns, .. } => turns.is_empty(),
        }
    }
}
