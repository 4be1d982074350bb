use roundpen_arena::{Estimate, Transcript};
use roundpen_model::Usage;
use serde::Serialize;

use super::{Branch, Cell, Chart};
use crate::words::{interval, short, spent};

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
    /// Text from a model, a game or a task, with its lines kept.
    Quote {
        label: String,
        syntax: Syntax,
        text: String,
    },
    /// A whole file, which the browser can copy and save byte for byte.
    Source {
        title: String,
        file: String,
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
    /// Half as wide as the page, so that two sections can stand side by side.
    Half,
    /// Shown on demand.
    Folded,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Prose,
    /// What a player saw. When it is cut short, its end is kept, which has the latest board.
    Observation,
    Diff,
}

/// A headline number. Its note gives the denominator.
#[derive(Debug, Serialize)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub note: String,
    /// Where a search's figure comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seeds: Option<&'static str>,
}

#[derive(Debug, Default, Serialize)]
pub struct Turn {
    pub title: String,
    /// What went wrong at this move, such as `illegal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<&'static str>,
    /// What the browser shows beside the board. Text leaves it out, since `blocks` has it folded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<Block>,
    pub blocks: Vec<Block>,
}

impl Figure {
    pub fn new(
        label: impl Into<String>,
        value: impl Into<String>,
        note: impl Into<String>,
    ) -> Self {
        Self { label: label.into(), value: value.into(), note: note.into(), seeds: None }
    }

    pub fn on(self, seeds: &'static str) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// A mean, with its interval at the start of the note.
    pub fn of_estimate(
        label: impl Into<String>,
        mean: Estimate,
        spell: fn(f64) -> String,
        basis: &str,
    ) -> Self {
        let note: Vec<_> = interval(mean, spell).into_iter().chain([basis.into()]).collect();
        Self::new(label, spell(mean.value), note.join(", "))
    }

    /// The tokens of all these model calls, if there were any calls.
    pub fn of_usage(parts: impl IntoIterator<Item = Usage>) -> Option<Self> {
        let mut usage = Usage::default();
        parts.into_iter().for_each(|part| usage += part);
        (usage.calls > 0).then(|| Self::new("Tokens", short(usage.tokens()), spent(&usage)))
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

    /// Leaves out the facts whose cell is empty.
    pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Cell)>) -> Self {
        let facts = facts.into_iter().filter(|(_, cell)| !cell.is_empty());
        Self::Facts { facts: facts.map(|(label, cell)| (label.into(), cell)).collect() }
    }

    /// Each row pairs the same column names with its cells. A column of empty cells is left out.
    pub fn table<Name: Into<String>>(
        named: impl IntoIterator<Item = impl IntoIterator<Item = (Name, Cell)>>,
    ) -> Self {
        let (mut names, mut rows) = (Vec::new(), Vec::<Vec<Cell>>::new());
        for row in named {
            let cells;
            (names, cells) = row.into_iter().unzip();
            rows.push(cells);
        }
        let mut columns: Vec<String> = names.into_iter().map(Name::into).collect();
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

    pub fn source(title: impl Into<String>, file: &str, text: &str) -> Self {
        Self::Source { title: title.into(), file: file.into(), text: text.into() }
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
            Self::Note { text } | Self::Quote { text, .. } | Self::Source { text, .. } => {
                text.is_empty()
            }
            Self::Figures { figures } => figures.is_empty(),
            Self::Facts { facts } => facts.is_empty(),
            Self::Table { rows, .. } => rows.is_empty(),
            Self::Chart(chart) => chart.points.is_empty(),
            Self::Tree { branches } => branches.is_empty(),
            Self::Replay { turns, .. } => turns.is_empty(),
        }
    }
}
