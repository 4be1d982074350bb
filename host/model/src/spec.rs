//! How a user names a model.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use strum::{Display, EnumString, VariantNames};

use crate::secrets::Secrets;

/// A service with an API that we speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = String, parse_err_fn = unknown_provider)]
pub enum Provider {
    /// `gemini:`
    Gemini,
    /// `openai:`, and any compatible server.
    OpenAi,
    /// `anthropic:`
    Anthropic,
    /// `openrouter:`
    OpenRouter,
    /// `ollama:`
    Ollama,
    /// `azure:`, for Azure OpenAI.
    Azure,
    /// `vertex:`, for Gemini and Claude on Google Cloud.
    Vertex,
}

fn unknown_provider(_: &str) -> String {
    format!("a provider is one of {}", Provider::VARIANTS.join(", "))
}

/// A MODEL of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    /// `PROVIDER:NAME`
    Hosted(Provider, String),
    /// `cmd:PROGRAM ARGS`, with the words quoted as in a shell.
    Command(String),
    /// `replay:RUN`
    Replay(PathBuf),
    /// The name of a [`Model`](crate::Model) that the caller has made. No text parses to it.
    Given(String),
}

impl ModelSpec {
    /// As it is shown and recorded: without any key that stands in a program's arguments.
    pub fn name(&self) -> String {
        match self {
            Self::Command(_) => Secrets::default().hide_in_command(&self.to_string()),
            _ => Secrets::with(Vec::new()).scrub(&self.to_string()),
        }
    }

    /// Its provider, if it has one.
    pub fn provider(&self) -> Option<Provider> {
        if let Self::Hosted(provider, _) = self { Some(*provider) } else { None }
    }
}

impl FromStr for ModelSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').filter(|(_, rest)| !rest.trim().is_empty()) {
            Some(("cmd", line)) => Ok(Self::Command(line.into())),
            Some(("replay", run)) => Ok(Self::Replay(run.into())),
            Some((prefix, name)) if let Ok(provider) = prefix.parse() => {
                Ok(Self::Hosted(provider, name.into()))
            }
            _ => {
                let hosted = Provider::VARIANTS.join(":NAME, ");
                Err(format!("a model is {hosted}:NAME, cmd:PROGRAM ARGS or replay:RUN"))
            }
        }
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hosted(provider, name) => write!(f, "{provider}:{name}"),
            Self::Command(line) => write!(f, "cmd:{line}"),
            Self::Replay(run) => write!(f, "replay:{}", run.display()),
            Self::Given(name) => f.write_str(name),
        }
    }
}
