//! What a server may refuse that we can do without. Names do not tell which servers will: a
//! deployment or a gateway can call a model anything.

use super::complaint::Complaint;

/// A change to every later request, once the server has accepted a request with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Concession {
    /// See [`super::binding`].
    NoStaleReasoning,
    NoBreakpoints,
    /// The Responses API in place of Chat Completions.
    Responses,
    /// `max_tokens` under the name that OpenAI's reasoning models take.
    MaxCompletionTokens,
    /// No such field, unless the user set it.
    Without(&'static str),
}

impl Concession {
    /// What the user is told, if it costs them something.
    pub fn loss(self) -> Option<&'static str> {
        match self {
            Self::NoBreakpoints => {
                Some("the server refused a cache breakpoint, so no more are sent")
            }
            Self::Without("stream") => Some("the server refused to stream, so replies come whole"),
            _ => None,
        }
    }

    /// Those that the complaint seems to ask for.
    pub fn sought_by(complaint: &Complaint) -> impl Iterator<Item = Self> {
        let all = [
            Self::NoStaleReasoning,
            Self::NoBreakpoints,
            Self::Responses,
            Self::MaxCompletionTokens,
            Self::Without("stream_options"),
            Self::Without("prompt_cache_key"),
            Self::Without("include"),
            Self::Without("stream"),
        ];
        all.into_iter().filter(|it| match *it {
            Self::NoStaleReasoning => complaint.refuses("bound to a different conversation"),
            Self::NoBreakpoints => {
                complaint.refuses("prompt_cache_breakpoint") || complaint.refuses("cache_control")
            }
            Self::Responses => complaint.refuses("v1/responses"),
            Self::MaxCompletionTokens => complaint.refuses("'max_completion_tokens' instead"),
            // A name that is also a plain word counts only where the error points at the field.
            Self::Without(field) => {
                complaint.is_about(field) || field.contains('_') && complaint.refuses(field)
            }
        })
    }
}
