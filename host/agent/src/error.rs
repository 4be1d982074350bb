use roundpen_model::ModelError;
use roundpen_runtime::HostError;
use roundpen_store::StoreError;
use roundpen_task::TaskError;

/// Why a batch stopped, through no fault of the harness. A run keeps the trials that finished.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BatchError {
    /// A budget is spent, or the provider kept failing.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A task cannot be set up, or the engine kept failing.
    #[error(transparent)]
    Task(#[from] TaskError),
    /// The run cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The sandbox failed.
    #[error(transparent)]
    Host(#[from] HostError),
}

impl BatchError {
    /// Whether the provider or the engine failed, so that the same command may work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Model(ModelError::Outage(_)) | Self::Task(TaskError::Engine(_)))
    }
}
