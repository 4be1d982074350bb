use roundpen_agent::BatchError;
use roundpen_runtime::Fault;

/// Why a run could not be done. What it had finished is kept.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvolveError {
    /// The harness to start from is broken.
    #[error("the harness to start from does not load: {0}")]
    Start(Fault),
    /// The options are wrong, or something failed that trials depend on too.
    #[error(transparent)]
    Work(BatchError),
}

impl<E: Into<BatchError>> From<E> for EvolveError {
    fn from(error: E) -> Self {
        Self::Work(error.into())
    }
}
