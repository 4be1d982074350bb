//! The APIs that providers speak, one in each file.

mod anthropic;
mod chat;
pub mod gemini;
mod ollama;
mod parts;
mod responses;

use serde_json::Value;

use super::options::Options;
use crate::{Reply, Request, Usage};

/// Runs store each reply's echo under its API's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    /// OpenAI's Chat Completions.
    #[strum(serialize = "openai")]
    Chat,
    /// The same, with OpenRouter's own options.
    OpenRouter,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

impl Api {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Chat => &chat::Chat::Plain,
            Self::OpenRouter => &chat::Chat::OpenRouter,
            Self::Responses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Ollama => &ollama::Ollama,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How one API spells requests and replies. No JSON from a server may make it panic.
pub trait Dialect: Sync {
    /// The fields that every request has.
    fn fields(&self, model: &str, options: &Options) -> Result<Value, String>;

    /// The fields that hold the conversation.
    fn write(&self, prompt: &Prompt<'_>) -> Value;

    /// Adds an event of a stream to `body`, which starts as null and ends as an unstreamed reply.
    fn absorb(&self, body: &mut Value, event: &Value) -> Progress;

    /// The reply without its usage, or `None` if the body is no reply in this API.
    fn read(&self, body: &Value) -> Option<Reply>;

    /// The server's counts so far.
    fn usage(&self, body: &Value) -> Usage;
}

/// A request, and what a [`Dialect`] needs to write it.
pub struct Prompt<'a> {
    pub request: &'a Request,
    pub api: Api,
    pub model: &'a str,
    /// The messages after which the provider should cache the prompt.
    pub breakpoints: Vec<usize>,
}

impl Prompt<'_> {
    /// What [`Dialect::read`] kept of an earlier reply, if that came through the same API.
    fn echo<'r>(&self, reply: &'r Reply) -> &'r Value {
        &reply.echo[self.api.name()]
    }
}

/// How far a stream has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Unfinished,
    /// The reply is whole, though counts may follow.
    Finished,
    /// Nothing follows.
    Closed,
}

impl Progress {
    fn finished_if(is_finished: bool) -> Self {
        if is_finished { Self::Finished } else { Self::Unfinished }
    }
}
