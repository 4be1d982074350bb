//! How a user names a player.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use roundpen_arena::{Concurrency, Language};
use roundpen_model::ModelSpec;

const VERIFIER: &str = "+verifier=";
const FILTER: &str = "+filter=";

/// A PLAYER of the command line. Each path is a harness, or the folder of a run of `synth`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerSpec {
    /// `HARNESS`, which plays `policy` or else `propose_action`.
    Harness(PathBuf),
    /// `MODEL`
    Model(ModelSpec),
    /// `MODEL+verifier=HARNESS`
    Verifier(ModelSpec, PathBuf),
    /// `MODEL+filter=HARNESS`
    Filter(ModelSpec, PathBuf),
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
            Self::Harness(_) | Self::Human | Self::Given(_) => None,
        }
    }

    pub(super) fn concurrency(&self) -> Concurrency {
        match self {
            Self::Harness(_) => Concurrency::Computes,
            Self::Model(_) | Self::Verifier(..) | Self::Filter(..) => Concurrency::Waits,
            Self::Human | Self::Given(_) => Concurrency::OneAtATime,
        }
    }

    /// Its harness, if it has one.
    pub fn harness(&self) -> Option<&Path> {
        match self {
            Self::Harness(path) | Self::Verifier(_, path) | Self::Filter(_, path) => Some(path),
            Self::Model(_) | Self::Human | Self::Given(_) => None,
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
                 MODEL{VERIFIER}HARNESS, MODEL{FILTER}HARNESS or human; {models}"
            )),
        }
    }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Harness(path) => write!(f, "{}", path.display()),
            Self::Model(model) => f.write_str(&model.name()),
            Self::Verifier(model, path) => {
                write!(f, "{}{VERIFIER}{}", model.name(), path.display())
            }
            Self::Filter(model, path) => write!(f, "{}{FILTER}{}", model.name(), path.display()),
            Self::Human => f.write_str("human"),
            Self::Given(name) => f.write_str(name),
        }
    }
}
