//! A run of any kind, and its addresses.

use std::path::Path;

use roundpen_model::Usage;
use roundpen_store::Run;
use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::page::{Block, Cell, Figure};
use crate::words::{count, counted, short};
use crate::{ReportError, View, evolution, matches, search, trials};

/// A run as it stood when it was opened. A process that is writing it goes on undisturbed.
pub struct Report {
    run: Run,
    about: About,
    contents: Box<dyn Contents>,
}

/// What one kind of run has to show.
pub(crate) trait Contents {
    /// All but the overview's, which is empty. Those that matter most come first.
    fn addresses(&self, run: &Run) -> Result<Vec<String>>;

    fn overview(&self, run: &Run, about: &About) -> Result<View>;

    /// Also takes an address without its noun, such as `3` for `node 3`.
    fn view(&self, run: &Run, address: &str) -> Result<Option<View>>;
}

/// What every overview tells.
#[derive(Clone, Debug, Serialize)]
pub struct About {
    pub command: String,
    pub models: Vec<String>,
    pub usage: Usage,
    pub settings: Value,
}

impl Report {
    /// Opens the run in a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let run = Run::snapshot(folder)?;
        let (command, settings) = run.origin()?;
        let contents: Box<dyn Contents> = match command.as_str() {
            "synth" => Box::new(search::Searches::read(&run, &settings)?),
            "evolve" => Box::new(evolution::Evolution::read(&run)?),
            "play" => Box::new(matches::Matches::read(&run, &settings)?),
            "agent" => Box::new(trials::Trials::read(&run)?),
            _ => return Err(ReportError::UnknownCommand(command)),
        };
        let about = About { command, models: run.models()?, usage: run.spent("")?, settings };
        Ok(Self { run, about, contents })
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        self.run.folder()
    }

    /// What there is to see besides the overview, with what matters most first.
    pub fn addresses(&self) -> Result<Vec<String>> {
        self.contents.addresses(&self.run)
    }

    /// What the run has at an address. The overview's is empty.
    pub fn view(&self, address: &str) -> Result<View> {
        if address.is_empty() {
            return self.contents.overview(&self.run, &self.about);
        }
        match self.contents.view(&self.run, address)? {
            Some(view) => Ok(view),
            None => Err(ReportError::NotFound { address: address.into(), advice: self.advice()? }),
        }
    }

    fn advice(&self) -> Result<String> {
        Ok(match &self.addresses()?[..] {
            [] => "It has recorded nothing yet.".into(),
            [only] => format!("It has only `{only}`."),
            [first, .., last] => {
                format!("Name something that it has, such as `{first}` or `{last}`.")
            }
        })
    }
}

impl About {
    pub(crate) fn model_names(&self) -> Cell {
        self.models.join(", ").into()
    }

    pub fn block(&self) -> Block {
        let mut facts = vec![("Command".into(), format!("roundpen {}", self.command).into())];
        facts.extend(self.models.iter().map(|model| ("Model".into(), model.as_str().into())));
        flatten("", &self.settings, &mut facts);
        Block::folded("Settings", [Block::Facts { facts }])
    }
}

/// A figure for the model calls, if there were any.
pub(crate) fn spending(usage: Usage) -> Option<Figure> {
    let about = if usage.estimated { "about " } else { "" };
    let cost = if usage.cost > 0.0 { format!(", costing {:.4}", usage.cost) } else { "".into() };
    let (sent, received) = (count(usage.input_tokens), count(usage.output_tokens));
    let note =
        format!("{about}{sent} in and {received} out, in {}{cost}", counted(usage.calls, "call"));
    (usage.calls > 0).then(|| Figure::new("Tokens", short(usage.tokens()), note))
}

fn flatten(name: &str, value: &Value, facts: &mut Vec<(String, Cell)>) {
    match value {
        Value::Null => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(fields) => {
            for (key, value) in fields {
                flatten(format!("{name} {key}").trim_start(), value, facts);
            }
        }
        Value::String(text) => facts.push((name.into(), text.as_str().into())),
        other => facts.push((name.into(), other.to_string().into())),
    }
}

/// The number in `NOUN 3`, for any of the nouns. An empty noun stands for the number alone.
pub(crate) fn numbered(address: &str, nouns: &[&str]) -> Option<u32> {
    nouns.iter().find_map(|noun| address.strip_prefix(noun)?.trim_start().parse().ok())
}

/// What follows a game's name in an address. In a run of one game, the name may be left out.
pub(crate) fn within<'a>(address: &'a str, names: &[&str], is_only: bool) -> Option<&'a str> {
    let after = |name: &&str| match address.strip_prefix(*name)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    };
    names.iter().find_map(after).or(is_only.then_some(address))
}

/// The address of something in a game, whose own address is empty in a run of one game.
pub(crate) fn address(game: &str, noun: &str, number: u32) -> String {
    format!("{game} {noun} {number}").trim_start().into()
}
