//! How a user names a player.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use roundpen_arena::{Baseline, Concurrency, Language};
use roundpen_model::ModelSpec;

use crate::HarnessSpec;

const VERIFIER: &str = "+verifier=";
const FILTER: &str = "+filter=";

/// A PLAYER of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerSpec {
    /// `HARNESS`, which plays `policy` or else `propose_action`.
    Harness(HarnessSpec),
    /// `MODEL`
    Model(ModelSpec),
    /// `MODEL+verifier=HARNESS`
    Verifier(ModelSpec, HarnessSpec),
    /// `MODEL+filter=HARNESS`
    Filter(ModelSpec, HarnessSpec),
    /// `random` or `mcts:N`
    Baseline(Baseline),
    /// `human`
    Human,
    /// The name of one of [`PlayContext::players`](crate::PlayContext::players). No text parses to it.
    Given(String),
}

impl PlayerSpec {
    /// Its model, if it has one.
    pub fn model(&self) -> Option<&ModelSpec> {
        match self {
            Self::Model(model) | Self::Verifier(model, _) | Self::Filter(model, _) => Some(model),
            Self::Harness(_) | Self::Baseline(_) | Self::Human | Self::Given(_) => None,
        }
    }

    pub(super) fn concurrency(&self) -> Concurrency {
        match self {
            Self::Harness(_) | Self::Baseline(_) => Concurrency::Computes,
            Self::Model(_) | Self::Verifier(..) | Self::Filter(..) => Concurrency::Waits,
            Self::Human | Self::Given(_) => Concurrency::OneAtATime,
        }
    }

    /// Its harness, if it has one.
    pub fn harness(&self) -> Option<&HarnessSpec> {
        match self {
            Self::Harness(it) | Self::Verifier(_, it) | Self::Filter(_, it) => Some(it),
            Self::Model(_) | Self::Baseline(_) | Self::Human | Self::Given(_) => None,
        }
    }
}

impl FromStr for PlayerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let aids = [(VERIFIER, Self::Verifier as fn(_, _) -> _), (FILTER, Self::Filter)];
        for (mark, aided) in aids {
            let Some((model, harness)) = text.rsplit_once(mark) else { continue };
            if harness.is_empty() {
                return Err(format!("{mark} needs a harness after it"));
            } else if text.matches(VERIFIER).count() + text.matches(FILTER).count() > 1 {
                return Err("a model takes one verifier or one filter".into());
            }
            return Ok(aided(model.parse()?, harness.into()));
        }
        let path = Path::new(text);
        match text.parse() {
            _ if text == "human" => Ok(Self::Human),
            _ if Baseline::is_meant(text) => text.parse().map(Self::Baseline),
            // A program's arguments may hold anything.
            Ok(ModelSpec::Hosted(_, name)) if name.contains('+') && name.contains('=') => {
                Err(format!("only {VERIFIER}HARNESS or {FILTER}HARNESS can follow a model"))
            }
            Ok(model) => Ok(Self::Model(model)),
            Err(_) if Language::of(path).is_some() || path.exists() => {
                Ok(Self::Harness(path.into()))
            }
            Err(models) => Err(format!(
                "a player is a .py, .rs or .wasm file, a run's folder, MODEL, \
                 MODEL{VERIFIER}HARNESS, MODEL{FILTER}HARNESS, random, mcts:N or human; {models}"
            )),
        }
    }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Harness(harness) => harness.fmt(f),
            Self::Model(model) => f.write_str(&model.name()),
            Self::Verifier(model, harness) => write!(f, "{}{VERIFIER}{harness}", model.name()),
            Self::Filter(model, harness) => write!(f, "{}{FILTER}{harness}", model.name()),
            Self::Baseline(baseline) => baseline.fmt(f),
            Self::Human => f.write_str("human"),
            Self::Given(name) => f.write_str(name),
        }
    }
}
