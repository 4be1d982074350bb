use roundpen_arena::{Error, Fault, HostError};
use roundpen_model::ModelError;
use roundpen_store::StoreError;

/// Why a search or a match cannot begin, or cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// A model gave no reply: a budget is spent, say, or the provider is down.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The run cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Bad settings, a missing file, or trouble with the sandbox.
    #[error(transparent)]
    Host(#[from] HostError),
    /// The harness at this path does not compile or load, or lacks a function.
    #[error("{0} cannot play: {1}")]
    Unfit(String, Fault),
    /// The person's input has ended.
    #[error("the input has ended")]
    PersonLeft,
}

impl RunError {
    pub(crate) fn of_harness(path: &std::path::Path, error: Error) -> Self {
        match error {
            Error::Guest(fault) => Self::Unfit(path.display().to_string(), fault),
            Error::Host(error) => Self::Host(error),
        }
    }
}
