use roundpen_agent::BatchError;
use roundpen_store::StoreError;

/// Why a run cannot be shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReportError {
    /// The run cannot be read.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The audit trail of a run of `roundpen evolve` cannot be read.
    #[error(transparent)]
    Evolve(#[from] BatchError),
    /// The run was made by a command that this release does not have.
    #[error("this is a run of `roundpen {0}`, which this Roundpen cannot show: upgrade it")]
    UnknownCommand(String),
    /// The run has nothing at an address.
    #[error("the run has no `{address}`. {advice}")]
    NotFound {
        /// What was asked for.
        address: String,
        /// A sentence on what the run does have.
        advice: String,
    },
    /// The file cannot be written, or would replace one that is not HTML.
    #[error("cannot write {file}: {why}. Name another file with -o.")]
    Write {
        /// Its path.
        file: String,
        /// The cause.
        why: String,
    },
}

pub(crate) type Result<T> = std::result::Result<T, ReportError>;
